// Package revision compares a git work tree with one of its commits, and lays that commit out on the disk, where
// other programs can read it too. It changes neither the work tree nor the repository.
package revision

import (
	"context"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
)

const fetchHint = "a shallow clone lacks older commits and other branches: run git fetch for it, or clone with the whole history"

// A repository is the main one or a submodule's. It is not safe for concurrent use.
type repository struct {
	*filesystem.Storage
	ctx            context.Context //nolint:containedctx // go-git's interface passes none
	gitDir, common string
	anyMode        bool // core.fileMode is off
	// trees is set if objects are named by SHA-256. Only git can read those, and a Hash holds the start of a name.
	trees map[plumbing.Hash][]object.TreeEntry
}

// gitDirOf returns the git folder of a work tree. That of a submodule or an added work tree is named in a file.
func gitDirOf(top string) string {
	gitDir := filepath.Join(top, ".git")
	return pathIn(gitDir, "gitdir: ", gitDir)
}

// pathIn returns the path that a file holds after prefix, or else fallback.
func pathIn(file, prefix, fallback string) string {
	text, err := os.ReadFile(file)
	path, found := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	switch {
	case err != nil || !found:
		return fallback
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

func openRepository(ctx context.Context, gitDir string) *repository {
	common := pathIn(filepath.Join(gitDir, "commondir"), "", gitDir)
	storage := filesystem.NewStorageWithOptions(
		dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(common)), cache.NewObjectLRUDefault(),
		filesystem.Options{AlternatesFS: osfs.New(string(filepath.Separator))})
	r := &repository{Storage: storage, ctx: ctx, gitDir: gitDir, common: common}
	if config, err := storage.Config(); err == nil {
		r.anyMode = config.Raw.Section("core").Option("filemode") == "false"
		if config.Raw.Section("extensions").Option("objectformat") == "sha256" {
			r.trees = map[plumbing.Hash][]object.TreeEntry{}
		}
	}
	return r
}

func (r *repository) git(args ...string) ([]byte, error) {
	command := proc.Git(r.gitDir, args...)
	command.Env = append(command.Env, "GIT_DIR="+r.gitDir)
	return proc.Run(r.ctx, command)
}

// EncodedObject asks git for what go-git does not find, as in a partial clone.
func (r *repository) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	var found plumbing.EncodedObject
	err := plumbing.ErrObjectNotFound
	if r.trees == nil {
		found, err = r.Storage.EncodedObject(kind, hash)
	}
	if err == nil || kind == plumbing.AnyObject {
		return found, err
	}
	data, gitErr := r.git("cat-file", kind.String(), hash.String())
	if gitErr != nil {
		return nil, diag.Newf("cannot read the %s %s from git: %w", kind, hash, err).WithHint(fetchHint)
	}
	fetched := &plumbing.MemoryObject{}
	fetched.SetType(kind)
	_, err = fetched.Write(data)
	return fetched, err
}

var errUnknown = errors.New("unknown revision")

// resolve returns a commit's name and its tree. It follows a name or a hash, and then each ~ and ^.
// It leaves the rest of git's syntax, and reftables, to git.
func (r *repository) resolve(revision string) (name string, tree plumbing.Hash, err error) {
	if parts := regexp.MustCompile(`^([^~^:{]+)((?:[~^]\d{0,6})*)$`).FindStringSubmatch(revision); parts != nil && r.trees == nil {
		if commit, err := r.follow(parts[1], parts[2]); err == nil {
			return commit.Hash.String(), commit.TreeHash, nil
		}
	}
	hash, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", tree, diag.Newf("the repository has no commit %q", revision).WithHint(fetchHint)
	}
	name = strings.TrimSpace(string(hash))
	if hash, err = r.git("rev-parse", "--verify", name+"^{tree}"); err != nil {
		return "", tree, err
	}
	tree = plumbing.NewHash(strings.TrimSpace(string(hash)))
	if r.trees != nil {
		err = r.listTrees(tree)
	}
	return name, tree, err
}

func (r *repository) follow(name, steps string) (*object.Commit, error) {
	commit, err := r.peel(r.hashOf(name))
	for _, step := range regexp.MustCompile(`[~^]\d*`).FindAllString(steps, -1) {
		n, omitted := strconv.Atoi(step[1:])
		if omitted != nil {
			n = 1
		}
		times, parent := n, 0
		if step[0] == '^' {
			times, parent = min(n, 1), n-1
		}
		for ; times > 0 && err == nil; times-- {
			commit, err = commit.Parent(parent)
		}
	}
	return commit, err
}

// hashOf is zero for a name that is unknown or ambiguous.
func (r *repository) hashOf(name string) plumbing.Hash {
	if plumbing.IsHash(name) {
		return plumbing.NewHash(name)
	}
	for _, rule := range plumbing.RefRevParseRules {
		if ref, err := storer.ResolveReference(r, plumbing.ReferenceName(strings.Replace(rule, "%s", name, 1))); err == nil {
			return ref.Hash()
		}
	}
	const shortest = 4
	prefix, err := hex.DecodeString(name[:len(name)&^1])
	if err != nil || len(name) < shortest {
		return plumbing.ZeroHash
	}
	if all, _ := r.HashesWithPrefix(prefix); len(all) == 1 && strings.HasPrefix(all[0].String(), name) {
		return all[0]
	}
	return plumbing.ZeroHash
}

func (r *repository) peel(hash plumbing.Hash) (*object.Commit, error) {
	found, err := object.GetObject(r, hash)
	switch found := found.(type) {
	case *object.Commit:
		return found, err
	case *object.Tag:
		return r.peel(found.Target)
	}
	return nil, errUnknown
}

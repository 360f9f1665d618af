package revision

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/worktree"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Revision is a commit, and how the work tree differs from it. Paths are those of the work tree: absolute, and without links.
type Revision struct {
	Commit string
	// Changed are the files that were edited, added or removed since. What git ignores is none of them.
	Changed []string

	top, output string
	entries     []entry // each folder before what it holds
}

// An entry is a file or folder that a checkout may have.
type entry struct {
	path  string
	state state

	// For one that is stored.
	repository *repository
	object.TreeEntry
	top  string // of its work tree
	form form
}

type state uint8

const (
	folder    state = iota // of the commit
	same                   // the work tree has the commit's file
	stored                 // only the repository has it
	ignored                // the commit lacks it, and git ignores it
	untracked              // the commit lacks it
)

// Open compares the work tree that dir lies in with a revision. It leaves out the folder output.
func Open(ctx context.Context, dir, revision, output string) (*Revision, error) {
	work, found := worktree.Find(dir)
	if !found {
		return nil, diag.Newf("%s is not in a git repository", dir).WithHint("only the comparison of two targets does without one")
	}
	repo := openRepository(ctx, gitDirOf(work.Top()))
	commit, tree, err := repo.resolve(revision)
	if err != nil {
		return nil, err
	}
	r := &Revision{Commit: commit, top: work.Top(), output: output}
	if err := r.compareRepository(ctx, newScan(repo, r.top), tree, true); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.entries, func(e entry) bool { return e.state == ignored && isBelow(e.path, dir) }) {
		return nil, diag.Newf("git ignores %s, so it has no history", dir)
	}
	return r, nil
}

// Has reports whether the commit has a file at path or below it, other than one that only keeps a folder in git.
func (r *Revision) Has(path string) bool {
	return slices.ContainsFunc(r.entries, func(e entry) bool {
		return (e.state == same || e.state == stored) && isBelow(path, e.path) && !strings.HasPrefix(filepath.Base(e.path), ".git")
	})
}

func isBelow(dir, path string) bool {
	_, below := files.Below(dir, path)
	return below
}

func (r *Revision) compareRepository(ctx context.Context, s scan, tree plumbing.Hash, onDisk bool) error {
	if err := r.compare(ctx, s, s.top, tree, onDisk); err != nil {
		return err
	}
	r.settleFilters(s)
	return nil
}

// compare goes through one folder. The tree is zero if the commit lacks it, and onDisk is false if the work tree does.
func (r *Revision) compare(ctx context.Context, s scan, dir string, tree plumbing.Hash, onDisk bool) error {
	committed, err := s.list(tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	present := map[string]fs.DirEntry{}
	if onDisk {
		listed, err := os.ReadDir(dir)
		if err != nil && !tree.IsZero() {
			return err
		}
		for _, e := range listed {
			present[e.Name()] = e
		}
		s = s.entering(dir, present)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(committed)), maps.Keys(present))
	slices.Sort(names)
	if len(names) == 0 && onDisk && tree.IsZero() { // git keeps no empty folder
		r.entries = append(r.entries, entry{path: dir, state: ignored})
	}
	for _, name := range slices.Compact(names) {
		path := filepath.Join(dir, name)
		if old, has := committed[name]; has && path != r.output {
			err = r.compareCommitted(ctx, s, path, old, present[name])
		} else if present[name] != nil {
			err = r.compareNew(ctx, s, path, present[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Revision) compareNew(ctx context.Context, s scan, path string, now fs.DirEntry) error {
	switch {
	case path == r.output || now.Name() == ".git" || s.ignores(path, now.IsDir()):
		r.entries = append(r.entries, entry{path: path, state: ignored})
	case now.IsDir():
		return r.compare(ctx, s, path, plumbing.ZeroHash, true)
	default:
		r.entries, r.Changed = append(r.entries, entry{path: path, state: untracked}), append(r.Changed, path)
	}
	return nil
}

// compareCommitted takes a nil now for what the work tree lacks.
func (r *Revision) compareCommitted(ctx context.Context, s scan, path string, old object.TreeEntry, now fs.DirEntry) error {
	isDir := now != nil && now.IsDir()
	switch {
	case old.Mode == filemode.Dir || old.Mode == filemode.Submodule:
		r.entries = append(r.entries, entry{path: path, state: folder})
		if now != nil && !isDir {
			r.Changed = append(r.Changed, path)
		}
		if old.Mode == filemode.Submodule {
			return r.compareSubmodule(ctx, s, path, old.Hash, isDir)
		}
		return r.compare(ctx, s, path, old.Hash, isDir)
	case now == nil && s.isLeftOut(path, old):
	case now != nil && s.isUnchanged(path, old, now):
		r.entries = append(r.entries, entry{path: path, state: same})
	default:
		r.entries, r.Changed = append(r.entries, entry{path, stored, s.repository, old, s.top, asStored}), append(r.Changed, path)
	}
	return nil
}

// compareSubmodule takes one that is not checked out as empty on both sides.
func (r *Revision) compareSubmodule(ctx context.Context, s scan, path string, hash plumbing.Hash, onDisk bool) error {
	gitDir := gitDirOf(path)
	if !onDisk {
		gitDir = filepath.Join(s.common, "modules", s.nameOf(path))
	}
	if _, err := os.Stat(gitDir); errors.Is(err, fs.ErrNotExist) {
		return r.compare(ctx, s, path, plumbing.ZeroHash, onDisk)
	}
	repo := openRepository(ctx, gitDir)
	_, tree, err := repo.resolve(hash.String())
	if err != nil {
		return diag.Newf("the submodule %s lacks its commit %s", s.nameOf(path), hash).WithHint(fetchHint)
	}
	return r.compareRepository(ctx, newScan(repo, path), tree, onDisk)
}

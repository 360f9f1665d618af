package fetch

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/suggest"
)

// A repository is a clone without a checkout. Each item gets a work tree of its own.
type repository struct {
	dir    string
	limits limits
}

func (f *fetcher) clone(ctx context.Context, it *item, dir string) (source, error) {
	clone := filepath.Join(dir, "clone")
	_, err := git(ctx, f.Dir, "clone", "--quiet", "--no-checkout", "--origin=origin", "--", it.source, clone)
	return repository{clone, f.limits}, err
}

func (r repository) payload(ctx context.Context, it *item, dir string) (*payload, error) {
	commit, err := r.resolve(ctx, it)
	if err != nil {
		return nil, err
	}
	if _, err := git(ctx, r.dir, "worktree", "add", "--detach", dir, commit); err != nil {
		return nil, err
	}
	if it.entry.Get("submodules").Bool() {
		if _, err := git(ctx, dir, "submodule", "--quiet", "update", "--init"); err != nil {
			return nil, err
		}
	}
	return folderPayload(dir, it, "subdir", r.limits)
}

// resolve finds the commit that git checkout would: a tag, a commit or one of the remote's branches.
func (r repository) resolve(ctx context.Context, it *item) (commit string, err error) {
	ref := it.text("ref")
	if ref == "" {
		ref = "HEAD"
	}
	for _, name := range []string{ref, "origin/" + ref} {
		if strings.HasPrefix(name, "-") {
			continue
		}
		if commit, err := git(ctx, r.dir, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			return commit, nil
		}
	}
	if ref == "HEAD" {
		return "", it.errorAt("source", "it has no default branch").WithHint("set ref to a branch, tag or commit")
	}
	listed, _ := git(ctx, r.dir, "for-each-ref", "--format=%(refname:lstrip=2)") // only for the hint
	names := strings.Fields(strings.ReplaceAll(listed, "origin/", ""))
	return "", it.errorAt("ref", "it has no branch, tag or commit %q", ref).WithHint(suggest.Hint(ref, names))
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := proc.Git(dir, args...)
	command.Prompts = proc.Attended()
	output, err := proc.Run(ctx, command)
	return strings.TrimSpace(string(output)), err
}

package project

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/review/diff"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Diff is `purser diff`. The revision is compiled with its own .kapitan, unless the project ignores settings.
// If some targets do not compile in the work tree, it returns the error and the comparison of the others. After any other error the result is nil.
func (p *Project) Diff(ctx context.Context, options compile.DiffOptions) (*compile.Diff, error) {
	now, err := p.asSide(options.Options)
	switch {
	case err != nil:
		return nil, err
	case options.Against != "" && options.Revision != "":
		return nil, errors.New("a diff is against a revision or a target, not both")
	case options.Against != "":
		return diff.Targets(ctx, now, options)
	}
	return diff.Revision(ctx, now, func(dir string) (diff.Project, error) {
		given := p.given
		given.Dir = dir
		old, err := Open(given)
		if err != nil {
			return diff.Project{}, err
		}
		old.engine.Refs.Registry = p.engine.Refs.Registry
		return old.asSide(options.Options)
	}, options)
}

func (p *Project) asSide(options compile.Options) (diff.Project, error) {
	completed, err := p.completeButSelection(options)
	return diff.Project{Engine: p.wired(), Options: completed}, err
}

// Changes are the targets that a deployment has to catch up with. The names are sorted.
type Changes struct {
	// Deploy are those that are new or whose result differs, and those of which that is not known, since they do not compile.
	Deploy   []string
	Removed  []string
	Warnings []*diag.Diagnostic
}

// ChangedSince is `purser targets --changed-since`.
func (p *Project) ChangedSince(ctx context.Context, revision string, options compile.Options) (Changes, error) {
	d, err := p.Diff(ctx, compile.DiffOptions{Options: options, Revision: revision})
	if d == nil {
		return Changes{}, err
	}
	changes := Changes{Deploy: slices.Concat(d.Changed, d.Added, d.Failed), Removed: d.Removed, Warnings: append(d.Warnings, diff.Warnings(err)...)}
	slices.Sort(changes.Deploy)
	return changes, nil
}

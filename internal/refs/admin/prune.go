package admin

import (
	"cmp"
	"context"
	"errors"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Prune deletes the ref files that no target uses. A file that is not a ref stays.
func (a Admin) Prune(ctx context.Context, o refs.PruneOptions) (*refs.Report, error) {
	r := a.begin(o.DryRun)
	u, err := r.survey(ctx)
	r.warn(u.gaps...)
	refusal := diag.Newf("nothing was pruned: a target that cannot be evaluated may use any ref")
	switch {
	case err != nil || u.broken:
		return r.report, errors.Join(err, refusal)
	case len(u.gaps) > 0 && !o.Force:
		return r.report, refusal.WithHint("after a compile, --force takes the tags in those targets' output for all that they use; try it with --dry-run")
	case len(u.targets) == 0:
		return r.report, diag.Newf("nothing was pruned: the inventory has no targets").WithHint("check --inventory-path")
	}
	paths, err := r.unused(u)
	if err != nil {
		return r.report, err
	}
	// All are read first, since one may be a link to another.
	var doomed []refs.Change
	for _, path := range paths {
		if file, err := r.folder.Read(path); r.passes(about("not pruned", err)) {
			change := refs.Change{Action: refs.Deleted, Type: cmp.Or(file.Type, unknownType), Path: path}
			if r.typeNamed(file.Type).Points() {
				change.Reason = "its value stays in the store"
			}
			doomed = append(doomed, change)
		}
	}
	for _, change := range doomed {
		if err = ctx.Err(); err == nil && !r.dryRun {
			err = r.folder.Remove(change.Path)
		}
		if err != nil {
			break
		}
		r.report.Changes = append(r.report.Changes, change)
	}
	return r.report, err
}

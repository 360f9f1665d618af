package loader

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/pkg/diag"
)

// LoadEach loads targets in parallel, and calls visit with each one that loads and its index in names.
// It returns the warnings and the faults of all, each naming its target.
func (inv *Inventory) LoadEach(ctx context.Context, names []string, visit func(i int, target *Target)) ([]*diag.Diagnostic, error) {
	warnings, faults := make([][]*diag.Diagnostic, len(names)), make([][]*diag.Diagnostic, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			target, err := inv.Load(ctx, name)
			if faults[i] = diag.All(err); err == nil {
				warnings[i] = inv.about(name, target.Warnings)
				visit(i, target)
			}
			return nil
		})
	}
	_ = group.Wait() // the faults are kept by target
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return slices.Concat(warnings...), diag.Join(slices.Concat(faults...))
}

// about returns copies of diagnostics that name the target.
func (inv *Inventory) about(target string, diagnostics []*diag.Diagnostic) []*diag.Diagnostic {
	named := make([]*diag.Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		named[i] = new(*d)
		named[i].Targets = []string{target}
	}
	return named
}

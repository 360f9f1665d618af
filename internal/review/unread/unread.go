// Package unread finds misspelt parameters: those that nothing reads, and that nearly match one that a class sets.
//
// It tells what is read by trial, which holds for references and for every input type alike: nothing reads a parameter
// if all targets compile to the same bytes without it, and with another value.
package unread

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

// Find returns a warning for each such parameter. It runs no step unless names are alike, and no external command.
func Find(ctx context.Context, p engine.Project, options compile.Options) ([]*diag.Diagnostic, error) {
	withoutCode := p.Inventory
	withoutCode.NoCode = true
	inv, err := inventory.Open(withoutCode)
	if err != nil {
		return nil, nil //nolint:nilerr // the checks of files report it
	}
	suspects := findSuspects(ctx, inv)
	if len(suspects) == 0 {
		return nil, context.Cause(ctx)
	}
	l := newLab(p, options, suspects)
	if l.baseline, err = l.run(ctx, inv.Names(), nil, nil); err != nil {
		return nil, err
	}
	// What a target that fails would have read is not known.
	suspects = slices.DeleteFunc(suspects, func(s *suspect) bool {
		return slices.ContainsFunc(s.targets, func(name string) bool { return l.baseline[name].failed })
	})
	if suspects, err = l.unread(ctx, suspects, targetsOf); err == nil {
		suspects, err = l.unread(ctx, suspects, l.readersOfOthers)
	}
	var warnings []*diag.Diagnostic
	for _, s := range suspects {
		path := strings.Join(slices.Concat(s.parent, []string{s.name}), ".")
		warning := diag.Warningf(s.pos, "nothing reads the parameter %s, and a class sets %s", path, s.meant).WithHint(suggest.Meant(s.meant))
		warning.Private = true // its value may be a secret
		warnings = append(warnings, warning)
	}
	return warnings, err
}

func targetsOf(suspects []*suspect) (names []string) {
	for _, s := range suspects {
		names = append(names, s.targets...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *lab) readersOfOthers([]*suspect) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.baseline)), func(name string) bool { return !l.baseline[name].readsOthers })
}

// unread tries suspects together, and by halves if that changes one of the targets that are picked for them.
func (l *lab) unread(ctx context.Context, suspects []*suspect, pick func([]*suspect) []string) ([]*suspect, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	switch matter, err := l.matter(ctx, suspects, pick(suspects)); {
	case err != nil || matter && len(suspects) == 1:
		return nil, err
	case !matter:
		return suspects, nil
	}
	half := len(suspects) / 2
	first, err := l.unread(ctx, suspects[:half], pick)
	if err != nil {
		return nil, err
	}
	second, err := l.unread(ctx, suspects[half:], pick)
	return slices.Concat(first, second), err
}

func (l *lab) matter(ctx context.Context, suspects []*suspect, targets []string) (bool, error) {
	for _, change := range []edit{remove, alter} {
		outcomes, err := l.run(ctx, targets, suspects, change)
		if err != nil || slices.ContainsFunc(targets, func(name string) bool { return !outcomes[name].equal(l.baseline[name]) }) {
			return true, err
		}
	}
	return false, nil
}

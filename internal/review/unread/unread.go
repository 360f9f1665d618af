// Package unread finds misspelt parameters: those that nothing reads, and that nearly match one that a class sets.
//
// It tells what is read by trial, which holds for references and for every input type alike: nothing reads a parameter
// if all targets compile to the same bytes without it, and with another value.
package unread

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// So that lint stays quick where many names are alike, it tries no more sets of them than this.
const mostTrials = 40

// A path is the suspects that have one name in one place. If a target reads one of them, the name is no slip.
type path []*suspect

// Find returns a warning for each such parameter. It runs no step unless names are alike, and no external command.
func Find(ctx context.Context, p engine.Project, options compile.Options) ([]*diag.Diagnostic, error) {
	if p.Inventory.NoCode { // as in an editor: a trial would run the repository's components
		return nil, nil
	}
	withoutCode := p.Inventory
	withoutCode.NoCode = true
	inv, err := loader.Open(withoutCode)
	if err != nil {
		return nil, nil //nolint:nilerr // the checks of files report it
	}
	suspects := findSuspects(ctx, inv)
	if len(suspects) == 0 {
		return nil, context.Cause(ctx)
	}
	l := newLab(p, options, suspects)
	paths, err := l.confirm(ctx, inv.Names(), byPath(suspects))
	var found []*diag.Diagnostic
	for _, s := range slices.Concat(paths...) {
		warning := diag.Warningf(s.pos, "nothing reads the parameter %s, and a class sets %s", s.dotted(), s.meant).WithHint(suggest.Meant(s.meant))
		warning.Private = true // its value may be a secret
		found = append(found, warning)
	}
	if err != nil && ctx.Err() == nil {
		found = append(found, diag.Notef(diag.Pos{}, "misspelt parameters are not looked for, since the project does not compile"))
	} else if l.untried > 0 {
		found = append(found, diag.Notef(diag.Pos{}, "many parameters have similar names, and %d of them are not checked for slips", l.untried))
	}
	return found, context.Cause(ctx)
}

// byPath puts the mappings with the fewest suspects first: one with many is more likely a table that is read whole.
func byPath(suspects []*suspect) []path {
	grouped := map[string]path{}
	for _, s := range suspects {
		grouped[s.dotted()] = append(grouped[s.dotted()], s)
	}
	parent, beside := func(p path) string { return strings.Join(p[0].parent, ".") }, map[string]int{}
	for _, p := range grouped {
		beside[parent(p)]++
	}
	return slices.SortedFunc(maps.Values(grouped), func(a, b path) int {
		return cmp.Or(cmp.Compare(beside[parent(a)], beside[parent(b)]), cmp.Compare(a[0].dotted(), b[0].dotted()))
	})
}

// confirm returns the paths that no target reads. It asks their own targets first, which are often few.
func (l *lab) confirm(ctx context.Context, targets []string, paths []path) (_ []path, err error) {
	if l.baseline, err = l.run(ctx, targets, nil, nil); err != nil {
		return nil, err
	}
	// What a target that fails would have read is not known.
	paths = slices.DeleteFunc(paths, func(p path) bool {
		return slices.ContainsFunc(targetsOf(p), func(name string) bool { return l.baseline[name].failed })
	})
	if paths, err = l.unread(ctx, paths, targetsOf); err != nil {
		return nil, err
	}
	l.trials = 0
	return l.unread(ctx, paths, l.readersOfOthers)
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

// unread tries paths together, and by halves if that changes one of the targets that are picked for them.
func (l *lab) unread(ctx context.Context, paths []path, pick func([]*suspect) []string) ([]path, error) {
	if l.trials++; len(paths) == 0 || l.trials > mostTrials {
		l.untried += len(paths)
		return nil, nil
	}
	suspects := slices.Concat(paths...)
	switch matter, err := l.matter(ctx, suspects, pick(suspects)); {
	case err != nil || matter && len(paths) == 1:
		return nil, err
	case !matter:
		return paths, nil
	}
	half := len(paths) / 2
	first, err := l.unread(ctx, paths[:half], pick)
	if err != nil {
		return nil, err
	}
	second, err := l.unread(ctx, paths[half:], pick)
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

package diag

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// All returns a copy of each diagnostic in err, which may come from errors.Join.
// Any other error becomes a diagnostic without a position.
func All(err error) []*Diagnostic {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*Diagnostic
		for _, part := range joined.Unwrap() {
			all = append(all, All(part)...)
		}
		return all
	}
	inner, ok := errors.AsType[*Diagnostic](err)
	if !ok {
		return []*Diagnostic{{Message: err.Error(), cause: err}}
	}
	// Keep the words that fmt.Errorf put around the diagnostic.
	outer := *inner
	outer.Message = strings.Replace(err.Error(), inner.Error(), inner.Message, 1)
	return []*Diagnostic{&outer}
}

// Map returns err with edit applied to a copy of each of its diagnostics.
func Map(err error, edit func(*Diagnostic)) error {
	all := All(err)
	for _, d := range all {
		edit(d)
	}
	return Join(all)
}

// Join returns the diagnostics as one error, or nil if there are none. All takes it apart again.
func Join(all []*Diagnostic) error {
	errs := make([]error, len(all))
	for i, d := range all {
		errs[i] = d
	}
	return errors.Join(errs...)
}

// Merge folds diagnostics that differ only in their targets into one. The result has notes
// first and errors last, each kind in the order of its first target's name.
func Merge(all []*Diagnostic) []*Diagnostic {
	type identity struct {
		severity              Severity
		pos                   Pos
		message, detail, hint string
	}
	var merged []*Diagnostic
	seen := map[identity]*Diagnostic{}
	for _, d := range all {
		id := identity{d.Severity, d.Pos, d.Message, d.Detail, d.Hint}
		if first, ok := seen[id]; ok {
			first.Targets = append(first.Targets, d.Targets...)
			continue
		}
		first := *d
		first.Targets = slices.Clone(d.Targets)
		seen[id] = &first
		merged = append(merged, &first)
	}
	for _, d := range merged {
		slices.Sort(d.Targets)
		d.Targets = slices.Compact(d.Targets)
	}
	slices.SortStableFunc(merged, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(firstTarget(a), firstTarget(b)))
	})
	return merged
}

func firstTarget(d *Diagnostic) string {
	if len(d.Targets) == 0 {
		return ""
	}
	return d.Targets[0]
}

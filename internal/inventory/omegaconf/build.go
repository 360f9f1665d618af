package omegaconf

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A class is built alone, from an empty tree, so its result does not depend on the target.
type class struct {
	parameters tree.Term
	exports    value.Value
	outcome    model.Target // what its own merge read and warned of
	err        error
}

type builds = once.Map[*file, *class]

// A build is one file with its classes merged.
type build struct {
	host
	resolver *tree.Resolver
	exports  value.Value
}

func (b *build) outcome() model.Target {
	outcome := b.host.outcome()
	outcome.Warnings = append(outcome.Warnings, b.resolver.Warnings()...)
	return outcome
}

// merge merges the target of p, and first each of its classes that is not among known.
func (inv *Inventory) merge(ctx context.Context, p *plan, known *builds, tracing bool) (*build, error) {
	built := make(map[string]*class, len(p.classes))
	mergeFile := func(f *file, onto tree.Term) *build {
		b := &build{host: host{inv: inv}, exports: value.NewMap()}
		b.resolver = tree.NewResolver(ctx, &b.host, onto, tracing)
		for _, inc := range f.includes {
			b.resolver.Merge(built[inc.path].parameters)
			b.exports = mergeExports(b.exports, built[inc.path].exports)
		}
		b.resolver.Merge(f.parameters)
		if !f.Exports.IsNull() {
			b.exports = mergeExports(b.exports, f.Exports)
		}
		return b
	}
	var errs []error
	for _, f := range p.classes {
		c, err := known.Get(ctx, f, func() (*class, error) {
			b := mergeFile(f, tree.Literal(value.NewMap()))
			return &class{b.resolver.Merged(), b.exports, b.outcome(), b.resolver.Err()}, context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
		p.absorb(c.outcome)
		built[f.path], errs = c, append(errs, c.err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	b := mergeFile(p.file, start(p.target))
	return b, b.resolver.Err()
}

// mergeExports merges mappings, appends the items that a list lacks, and lets anything else replace.
func mergeExports(have, next value.Value) value.Value {
	switch {
	case have.Kind() != next.Kind() || !model.IsContainer(have):
		return next
	case next.Len() == 0:
		return have
	case have.Kind() == value.List:
		return appendNew(have, next)
	}
	entries, byKey := slices.Clone(have.Entries()), map[string]int{}
	for i, entry := range entries {
		byKey[pyfmt.Repr(entry.Key)] = i
	}
	for _, entry := range next.Entries() {
		if i, known := byKey[pyfmt.Repr(entry.Key)]; known {
			entries[i].Value = mergeExports(entries[i].Value, entry.Value)
		} else {
			entries = append(entries, entry)
		}
	}
	return value.NewMap(entries...).WithPosOf(next)
}

func appendNew(have, next value.Value) value.Value {
	var seen model.Set
	items := have.Items()
	for _, item := range items {
		seen.Add(item)
	}
	for _, item := range next.Items() {
		if !seen.Has(item) {
			seen.Add(item)
			items = append(items, item)
		}
	}
	return value.NewList(items...).WithPosOf(have)
}

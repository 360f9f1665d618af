// Package omegaconf is Kapitan's second backend: a class is merged every time it is met, and a value may call resolvers.
package omegaconf

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/python"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Inventory is a model.Backend.
type Inventory struct {
	*folder.Folder
	options model.Options
	opening []*diag.Diagnostic
	targets *folder.Index
	classes func() *folder.Index // only wildcards and hints need it, since a class is found by its path
	custom  func() *python.Resolvers

	located once.Map[classKey, location]
	parsed  once.Map[string, *file] // by path
	built   builds
}

// Open lists the targets. It returns an Inventory even with an error. Its Warnings start with those given.
func Open(f *folder.Folder, o model.Options, warnings ...*diag.Diagnostic) (*Inventory, error) {
	inv := &Inventory{
		Folder: f, options: o,
		targets: f.Targets(f.Inside("targets"), folder.Everywhere, o.ComposeTargetName),
		classes: sync.OnceValue(func() *folder.Index { return f.Classes(f.Inside("classes")) }),
		custom:  sync.OnceValue(func() *python.Resolvers { return python.Find(f) }),
	}
	inv.opening = slices.Concat(warnings, inv.targets.Warnings)
	err := errors.Join(inv.targets.Err, inv.targets.Clashes)
	if o.ClassWildcards {
		inv.opening, err = append(inv.opening, inv.classes().Warnings...), errors.Join(err, inv.classes().Err)
	}
	return inv, err
}

// Targets implements model.Backend.
func (inv *Inventory) Targets() *folder.Index { return inv.targets }

// Classes implements model.Backend.
func (inv *Inventory) Classes() *folder.Index { return inv.classes() }

// Warnings implements model.Backend.
func (inv *Inventory) Warnings() []*diag.Diagnostic { return inv.opening }

// Load implements model.Backend.
func (inv *Inventory) Load(ctx context.Context, target *folder.Source) (model.Target, error) {
	p, err := inv.plan(ctx, target)
	var b *build
	if err == nil {
		b, err = inv.merge(ctx, p, &inv.built, false)
	}
	if err != nil {
		return p.Target, err
	}
	parameters := b.resolver.Resolve()
	p.absorb(b.outcome())
	classes, applications := p.lists(p.file, nil, nil)
	p.Document = model.Document(withKnownNames(parameters), classes, applications, b.exports, value.Field("resolved", value.NewBool(false)))
	return p.Target, cmp.Or(context.Cause(ctx), b.resolver.Err())
}

// Explain implements model.Backend. It builds the target's classes again, with the history of each value.
func (inv *Inventory) Explain(ctx context.Context, target *folder.Source, path string) (explanation model.Explanation, err error) {
	p, err := inv.plan(ctx, target)
	var b *build
	if err == nil {
		b, err = inv.merge(ctx, p, &builds{}, true)
	}
	if err == nil {
		explanation, err = b.resolver.Explain(path)
	}
	explanation.Warnings = p.Warnings
	return explanation, err
}

// Includes implements model.Backend.
func (inv *Inventory) Includes(ctx context.Context, target *folder.Source) ([]model.Include, []*diag.Diagnostic, error) {
	p, err := inv.plan(ctx, target)
	return p.includes, p.Warnings, err
}

// start is the tree that a target's classes are merged onto.
func start(target *folder.Source) tree.Term {
	metadata := value.NewMap(value.Field("name", model.NameOf(target.Name, target.Stem())))
	return tree.Literal(value.NewMap(
		value.Field("kapitan", value.NewMap(
			value.Field("compile", value.NewList()),
			value.Field("vars", value.NewMap(value.Field("target", value.Value{}))),
			value.Field("labels", value.NewMap()),
			value.Field("dependencies", value.NewList()),
			value.Field("target_full_path", value.NewString("")),
			value.Field("secrets", value.Value{}),
			value.Field("validate", value.NewList()),
		)),
		value.Field("_kapitan_", metadata),
		value.Field("_reclass_", metadata),
	))
}

// withKnownNames drops the keys that files have added to the target's name, as Kapitan's schema does.
func withKnownNames(parameters value.Value) value.Value {
	isUnknown := func(e value.Entry) bool {
		return !slices.Contains([]string{"short", "full", "path", "parts"}, e.Key.Text())
	}
	for _, key := range []string{"_kapitan_", "_reclass_"} {
		if name := parameters.Get(key).Get("name").Entries(); slices.ContainsFunc(name, isUnknown) {
			known := value.NewMap(slices.DeleteFunc(slices.Clone(name), isUnknown)...)
			parameters = parameters.With(key, parameters.Get(key).With("name", known))
		}
	}
	return parameters
}

// Package reclass is the default backend: each class is merged once, and a reference sees the final value.
package reclass

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Options say how to read an inventory, as far as reclass-config.yml does not.
type Options struct {
	model.Options
	PrintJSON bool // a list or mapping inside a string is JSON, as in reclass-rs
}

// An Inventory is a model.Backend.
type Inventory struct {
	*folder.Folder
	config
	wildcards        bool
	targets, classes *folder.Index
	warnings         []*diag.Diagnostic
	configRead       []files.Read

	parsed  map[*folder.Source]func() *file // of each class
	pool    *merge.Pool                     // apart, since the runtime holds on to a pool, and so to what it lies in
	queried once.Map[struct{}, *allExports]
}

// Open reads reclass-config.yml and lists the targets and classes. It returns an Inventory even with an error.
func Open(f *folder.Folder, o Options) (*Inventory, error) {
	inv := &Inventory{Folder: f, pool: &merge.Pool{}, wildcards: o.ClassWildcards, configRead: []files.Read{{Op: files.OpContent, Path: f.Inside(configName)}}}
	err := inv.readConfig(o)
	if o.SkipMissingClasses {
		inv.ignoreMissing, inv.ignorable = true, nil
	}
	inv.targets = f.Targets(f.Inside(inv.targetsDir), folder.Visible, inv.composeNames)
	inv.classes = f.Classes(f.Inside(inv.classesDir))
	inv.warnings = slices.Concat(inv.warnings, inv.targets.Warnings, inv.classes.Warnings)
	inv.parsed = make(map[*folder.Source]func() *file, len(inv.classes.Sources))
	for _, class := range inv.classes.Sources {
		inv.parsed[class] = sync.OnceValue(func() *file { return inv.parse(class) })
	}
	if err != nil {
		return inv, err // the folders may be the wrong ones
	}
	return inv, errors.Join(inv.targets.Err, inv.targets.Clashes, inv.classes.Err, inv.classes.Clashes)
}

// Targets implements model.Backend.
func (inv *Inventory) Targets() *folder.Index { return inv.targets }

// Classes implements model.Backend.
func (inv *Inventory) Classes() *folder.Index { return inv.classes }

// Warnings implements model.Backend.
func (inv *Inventory) Warnings() []*diag.Diagnostic { return inv.warnings }

// Load implements model.Backend.
func (inv *Inventory) Load(ctx context.Context, target *folder.Source) (model.Target, error) {
	plan, err := inv.plan(ctx, target)
	if err != nil {
		return model.Target{Warnings: plan.Warnings}, err
	}
	resolver := inv.resolver(ctx, plan)
	defer resolver.Close()
	document := model.Document(resolver.Parameters(), plan.Classes, plan.Applications, resolver.Exports(plan.Exports))
	loaded := model.Target{Document: document, Warnings: append(plan.Warnings, resolver.Warnings()...), Reads: plan.Reads}
	return loaded, cmp.Or(context.Cause(ctx), resolver.Err())
}

// Explain implements model.Backend.
func (inv *Inventory) Explain(ctx context.Context, target *folder.Source, path string) (model.Explanation, error) {
	plan, err := inv.plan(ctx, target)
	if err != nil {
		return model.Explanation{Warnings: plan.Warnings}, err
	}
	resolver := inv.resolver(ctx, plan)
	defer resolver.Close()
	explanation := resolver.Explain(path)
	explanation.Warnings = plan.Warnings
	return explanation, cmp.Or(context.Cause(ctx), resolver.Err())
}

// Includes implements model.Backend. It resolves no parameter that a class name does not need.
func (inv *Inventory) Includes(ctx context.Context, target *folder.Source) ([]model.Include, []*diag.Diagnostic, error) {
	plan, err := inv.plan(ctx, target)
	return plan.Includes, plan.Warnings, err
}

func (inv *Inventory) resolver(ctx context.Context, p *plan) *merge.Resolver {
	asked := false
	return inv.pool.NewResolver(&inv.rules, p.Parameters, func(q *expr.Query, wanted []value.Value) (value.Value, error) {
		exports, err := inv.exports(ctx)
		if err != nil {
			return value.Value{}, err
		}
		if !asked {
			asked, p.Reads = true, append(p.Reads, exports.reads)
		}
		return exports.answer(q, wanted), nil
	})
}

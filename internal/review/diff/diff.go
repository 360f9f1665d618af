// Package diff compares what targets compile to with what they did at a git revision, or with another target.
//
// Only the targets that a changed file can reach are compiled. Both sides are compiled with their refs left as tags,
// so a comparison needs no variable and no key, and then the files of those refs are compared in place of their values.
package diff

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A comparison is one run of a diff.
type comparison struct {
	old, now   *side
	parameters bool
	whole      bool     // every target whose inventory may differ has a pair
	changed    []string // the files that differ between the sides
	pairs      []*pair  // sorted by name
	refs       refComparer
}

// A pair is a target and what it is compared with. One name is empty if that side lacks it.
type pair struct {
	oldName, name string
	err           error
	broken        error // why the revision's does not compile, which is no fault of the work tree

	sameDocument bool
	dependencies [2][]settings.Dependency // old and new
	causes       causes
	missingRefs  []string
	differences  []compile.Difference
}

// Targets compares each selected target with the one that o names.
// If the error is only that some do not compile, the others are in the result.
func Targets(ctx context.Context, project Project, o compile.DiffOptions) (*compile.Diff, error) {
	now, err := openSide(project)
	if err != nil {
		return nil, err
	}
	if _, err := project.Engine.Targets(ctx, compile.Selection{Targets: []string{o.Against}}); err != nil {
		return nil, err
	}
	names, err := project.Engine.Targets(ctx, o.Selection)
	if err != nil {
		return nil, err
	}
	c := &comparison{old: now, now: now, parameters: o.Parameters}
	for _, name := range names {
		c.pairs = append(c.pairs, &pair{oldName: o.Against, name: name})
	}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	return c.result(&compile.Diff{Against: o.Against})
}

func (c *comparison) run(ctx context.Context) error {
	c.refs = refComparer{old: c.old, now: c.now}
	if err := c.each(ctx, func(p *pair) error { return c.compareParameters(ctx, p) }); err != nil || c.parameters {
		return err
	}
	wanted := engine.PreviewOptions{Changed: c.changed, VerifyLock: true}
	byName := map[string]*pair{}
	for _, p := range c.pairs {
		if p.name != "" && p.err == nil {
			wanted.Targets, byName[p.name] = append(wanted.Targets, p.name), p
		}
	}
	wanted.Trace = func(target, file string, documents []value.Value, _ bool) {
		if p := byName[target]; p != nil && p.broken == nil {
			p.causes.trace(file, documents)
		}
	}
	return c.now.Engine.Preview(ctx, c.now.Options, wanted, func(now map[string]engine.Preview) error { return c.compareWithOld(ctx, now) })
}

// compareWithOld spares the old side a target that was given the same inventory and read nothing that changed.
func (c *comparison) compareWithOld(ctx context.Context, now map[string]engine.Preview) error {
	sameInventory := c.whole && !slices.ContainsFunc(c.pairs, func(p *pair) bool { return !p.sameDocument })
	isSettled := func(p *pair) bool {
		preview := now[p.name]
		preview.OtherTargets = preview.OtherTargets && !sameInventory
		return preview.Err != nil || p.sameDocument && !preview.Touched() && !preview.Unsure
	}
	wanted := map[string]bool{}
	for _, p := range c.pairs {
		if p.oldName != "" && p.err == nil && p.broken == nil && !isSettled(p) {
			wanted[p.oldName] = true
		}
	}
	return c.old.preview(ctx, slices.Collect(maps.Keys(wanted)), func(old map[string]engine.Preview) error {
		return c.each(ctx, func(p *pair) error {
			p.missingRefs = now[p.name].MissingRefs
			switch {
			case p.broken != nil || isSettled(p):
				return now[p.name].Err
			case old[p.oldName].Err != nil:
				return c.oldFails(p, old[p.oldName].Err)
			}
			return c.compareOutput(ctx, p, old[p.oldName], now[p.name])
		})
	})
}

// oldFails returns the error of the other side, unless that is a revision: the change that mends a target must pass.
func (c *comparison) oldFails(p *pair, err error) error {
	if c.old == c.now {
		return err
	}
	p.broken = err
	return nil
}

// each works on the pairs that have not failed, several at once.
func (c *comparison) each(ctx context.Context, work func(*pair) error) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range c.pairs {
		if p.err == nil && ctx.Err() == nil {
			workers.Go(func() error {
				p.err = work(p)
				return nil
			})
		}
	}
	return errors.Join(workers.Wait(), context.Cause(ctx))
}

func (c *comparison) result(d *compile.Diff) (*compile.Diff, error) {
	d.Changed, d.Added, d.Removed, d.Failed = []string{}, []string{}, []string{}, []string{}
	var failures []error
	for _, p := range c.pairs {
		if p.name != "" { // a target is removed, whether or not it compiled
			failures = append(failures, p.err)
		}
		if p.name != "" && p.err == nil && p.broken != nil {
			note := "it does not compile at " + c.old.revision + ", so what changed is not shown"
			p.differences = append(p.differences, compile.Difference{Kind: compile.Changed, Object: "the target", Note: note})
			d.Warnings = append(d.Warnings, Warnings(p.broken)...)
		}
		for _, ref := range p.missingRefs {
			note := diag.Notef(diag.Pos{}, "a compile would generate the ref %s", ref)
			note.Targets = []string{p.name}
			d.Warnings = append(d.Warnings, note)
		}
		switch {
		case p.name == "":
			d.Removed = append(d.Removed, p.oldName)
		case p.oldName == "":
			d.Added = append(d.Added, p.name)
		case p.err != nil:
			d.Failed = append(d.Failed, p.name)
		case slices.ContainsFunc(p.differences, func(d compile.Difference) bool { return d.Kind != compile.Reencrypted }):
			d.Changed = append(d.Changed, p.name)
		}
	}
	d.Differences, d.Warnings = grouped(c.pairs), diag.Merge(d.Warnings)
	return d, errors.Join(failures...)
}

// Warnings returns the faults of err as warnings.
func Warnings(err error) []*diag.Diagnostic {
	return diag.All(diag.Map(err, func(d *diag.Diagnostic) { d.Severity = max(d.Severity, diag.Warning) }))
}

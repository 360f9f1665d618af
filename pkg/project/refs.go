package project

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/admin"
	"github.com/purser-dev/purser/internal/refs/reveal"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/refs"
)

// The methods of this file are `purser refs`. Their results are never nil, and hold the warnings after a failure too.

// Reveal is `purser refs --reveal -f`: it fills the values into files that were compiled with tags.
func (p *Project) Reveal(ctx context.Context, o refs.RevealOptions) (*refs.Revealed, error) {
	return reveal.Files(ctx, p.engine.Refs, o)
}

// RevealText is `purser refs --reveal --tag`.
func (p *Project) RevealText(ctx context.Context, text string) (*refs.Revealed, error) {
	return reveal.Text(ctx, p.engine.Refs, text)
}

// RevealRefFile is `purser refs --reveal --ref-file`.
func (p *Project) RevealRefFile(ctx context.Context, file refs.Input) (*refs.Revealed, error) {
	return reveal.RefFile(ctx, p.engine.Refs, file)
}

// WriteRef is `purser refs --write`.
func (p *Project) WriteRef(ctx context.Context, o refs.WriteOptions) (*refs.Report, error) {
	return p.admin(refs.Evaluation{}).Write(ctx, o)
}

// ListRefs is `purser refs --list`. It evaluates the targets, and needs no key and no variable.
func (p *Project) ListRefs(ctx context.Context, o refs.ListOptions) (*refs.Listing, error) {
	return p.admin(o.Evaluation).List(ctx, o.Target)
}

// RotateRefs is `purser refs --rotate`.
func (p *Project) RotateRefs(ctx context.Context, o refs.RotateOptions) (*refs.Report, error) {
	return p.admin(o.Evaluation).Rotate(ctx, o)
}

// UpdateRef is `purser refs --update`.
func (p *Project) UpdateRef(ctx context.Context, o refs.UpdateOptions) (*refs.Report, error) {
	return p.admin(o.Evaluation).Update(ctx, o)
}

// ValidateTargetRefs is `purser refs --validate-targets`. The error lists the refs that lack their targets' settings.
func (p *Project) ValidateTargetRefs(ctx context.Context, how refs.Evaluation) (*refs.Report, error) {
	return p.admin(how).ValidateTargets(ctx)
}

// UpdateTargetRefs is `purser refs --update-targets`.
func (p *Project) UpdateTargetRefs(ctx context.Context, o refs.UpdateTargetsOptions) (*refs.Report, error) {
	return p.admin(o.Evaluation).UpdateTargets(ctx, o)
}

// PruneRefs is `purser refs --prune`.
func (p *Project) PruneRefs(ctx context.Context, o refs.PruneOptions) (*refs.Report, error) {
	return p.admin(o.Evaluation).Prune(ctx, o)
}

func (p *Project) admin(how refs.Evaluation) admin.Admin {
	return admin.Admin{
		Refs:     p.engine.Refs,
		Load:     p.loadForRefs,
		Evaluate: func(ctx context.Context, targets []*admin.Target) error { return p.findTags(ctx, how, targets) },
	}
}

func (p *Project) loadForRefs(ctx context.Context, names []string) ([]*admin.Target, error) {
	inv, err := loader.Open(p.wired().Inventory)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = inv.Names()
	}
	targets := make([]*admin.Target, len(names))
	_, err = inv.LoadEach(ctx, names, func(i int, target *loader.Target) {
		targets[i] = &admin.Target{
			Name: target.Name, Secrets: target.Settings.Secrets,
			Named: session.TagsIn(p.engine.Refs.Registry, target.Document.Get("parameters")),
		}
	})
	return slices.DeleteFunc(targets, func(t *admin.Target) bool { return t == nil }), err
}

// evaluating returns the options with which steps run for a command that looks at all targets.
func (p *Project) evaluating(how refs.Evaluation) (compile.Options, error) {
	options, err := p.complete(compile.Options{SearchPaths: how.SearchPaths, OutputPath: how.OutputPath, Jinja2Filters: how.Jinja2Filters})
	options.Selection = compile.Selection{}
	return options, err
}

func (p *Project) findTags(ctx context.Context, how refs.Evaluation, targets []*admin.Target) error {
	options, err := p.evaluating(how)
	if err != nil {
		return err
	}
	byName := map[string]*admin.Target{}
	for _, target := range targets {
		byName[target.Name], options.Targets = target, append(options.Targets, target.Name)
	}
	return p.wired().Survey(ctx, options, func(use engine.Use) {
		target := byName[use.Name]
		target.Tags, target.Unsure, target.Err = use.Tags, use.Incomplete, use.Err
	})
}

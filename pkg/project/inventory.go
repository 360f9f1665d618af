package project

import (
	"context"

	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/review/unread"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
)

// Inventory indexes the project's inventory.
func (p *Project) Inventory() (inventory.Inventory, error) {
	opened, err := loader.Open(p.wired().Inventory)
	if opened == nil {
		return nil, err
	}
	return opened.Public(), err
}

// Migrate is what --migrate does first: it rewrites all files of a reclass inventory for the project's backend, or none.
// It returns a note on what it did, and a warning for each place that needs a person.
func (p *Project) Migrate() ([]*diag.Diagnostic, error) { return loader.Migrate(p.engine.Inventory) }

// Search is `purser searchvar`. The matches come with the error if some files do not parse.
func (p *Project) Search(ctx context.Context, pattern string) ([]inventory.Match, []*diag.Diagnostic, error) {
	return loader.Search(ctx, p.engine.Inventory, pattern)
}

// LintOptions choose the checks of Lint. The zero value checks files and classes.
type LintOptions struct {
	SkipFiles     bool            // do not check the text of inventory files
	SkipClasses   bool            // do not look for unused classes, or for parameters that nearly are a class's
	SearchSecrets bool            // look for the refs that ListRefs calls unused
	Evaluation    refs.Evaluation // for the checks that run steps
}

// Lint is `purser lint`. It returns notes, and then warnings by file and line. The error is for a check that could not run.
func (p *Project) Lint(ctx context.Context, o LintOptions) ([]*diag.Diagnostic, error) {
	options := p.engine.LintOptions()
	options.Files, options.Classes = !o.SkipFiles, !o.SkipClasses
	if o.SearchSecrets {
		options.UnusedRefs = p.admin(o.Evaluation).Unused
	}
	options.Misspelt = func(ctx context.Context) ([]*diag.Diagnostic, error) {
		trial, err := p.evaluating(o.Evaluation)
		if err != nil {
			return nil, err
		}
		return unread.Find(ctx, p.wired(), trial)
	}
	return lint.Run(ctx, options)
}

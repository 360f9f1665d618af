package project

import (
	"cmp"
	"context"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/internal/review/unread"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Inventory indexes the project's inventory.
func (p *Project) Inventory() (*inventory.Inventory, error) {
	return inventory.Open(p.wired().Inventory)
}

// Migrate is what --migrate does first. See inventory.Migrate.
func (p *Project) Migrate() ([]*diag.Diagnostic, error) { return inventory.Migrate(p.engine.Inventory) }

// Search is `purser searchvar`. See inventory.Search.
func (p *Project) Search(ctx context.Context, pattern string) ([]inventory.Match, []*diag.Diagnostic, error) {
	return inventory.Search(ctx, p.engine.Inventory, pattern)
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
	inv := p.engine.Inventory
	var unusedRefs func(context.Context) ([]*diag.Diagnostic, error)
	if o.SearchSecrets {
		unusedRefs = p.admin(o.Evaluation).Unused
	}
	return lint.Run(ctx, lint.Options{
		FS: cmp.Or[files.FS](inv.Files, files.Disk{}), Dir: inv.Dir,
		Backend:       backend.Options{Name: string(inv.Backend), Options: model.Options{ComposeTargetName: inv.ComposeTargetName}},
		InventoryPath: inv.Path,
		Files:         !o.SkipFiles, Classes: !o.SkipClasses, UnusedRefs: unusedRefs,
		Misspelt: func(ctx context.Context) ([]*diag.Diagnostic, error) {
			options, err := p.evaluating(o.Evaluation)
			if err != nil {
				return nil, err
			}
			return unread.Find(ctx, p.wired(), options)
		},
		NearTags: session.NewStore(p.engine.Refs).NewSession(value.Value{}, nil).NearTags,
	})
}

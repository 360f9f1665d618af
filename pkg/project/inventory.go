package project

import (
	"context"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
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

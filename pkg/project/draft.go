package project

import (
	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/inventory"
)

// Draft returns the project as an editor has it: its inventory is read from fsys, and runs none of the repository's code.
func (p *Project) Draft(fsys files.FS) *Project {
	draft := *p
	draft.engine.Inventory.Files, draft.engine.Inventory.NoCode = fsys, true
	return &draft
}

// InventoryOptions returns those with which Inventory opens it.
func (p *Project) InventoryOptions() inventory.Options { return p.wired().Inventory }

// SearchPaths returns the folders in which a compile looks for input paths.
func (p *Project) SearchPaths() ([]string, error) {
	options, err := p.complete(compile.Options{})
	return engine.SearchPaths(options), err
}

// RefOptions returns those with which the project finds its refs.
func (p *Project) RefOptions() session.Options { return p.engine.Refs }

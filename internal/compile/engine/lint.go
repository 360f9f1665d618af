package engine

import (
	"cmp"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

// LintOptions returns the checks of the project's inventory that run no step.
func (p Project) LintOptions() lint.Options {
	inv := p.Inventory
	return lint.Options{
		FS: cmp.Or[files.FS](inv.Files, files.Disk{}), Dir: inv.Dir, InventoryPath: inv.Path,
		Backend: backend.Options{Name: inv.Backend, Options: model.Options{ComposeTargetName: inv.ComposeTargetName}},
		Files:   true, Classes: true,
		NearTags: session.NewStore(p.Refs).NewSession(value.Value{}, nil).NearTags,
	}
}

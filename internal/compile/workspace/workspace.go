// Package workspace carries what pkg/project has wired together into pkg/compile,
// without making any of it part of the public API.
package workspace

import (
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/inventory"
)

// A Workspace is an opened project.
type Workspace struct {
	Dir       string // absolute
	Inventory inventory.Options
	Refs      session.Options
	// Inputs returns the input types with empty caches. Each run calls it once.
	Inputs func() []input.Type
}

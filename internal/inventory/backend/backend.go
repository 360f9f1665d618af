// Package backend opens an inventory by the name of its backend. No other package tests that name.
package backend

import (
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass"
	"github.com/purser-dev/purser/pkg/diag"
)

// The names, as Kapitan has them.
const (
	Reclass   = "reclass"
	ReclassRS = "reclass-rs"
	OmegaConf = "omegaconf"
)

// Options say how to read an inventory.
type Options struct {
	Name string // Reclass if empty
	model.Naming
}

// Open lists the targets and classes. If that has faults, it returns a Backend with the error.
func Open(f *folder.Folder, o Options) (model.Backend, error) {
	switch o.Name {
	case "", Reclass, ReclassRS:
		return reclass.Open(f, reclass.Options{Naming: o.Naming, PrintJSON: o.Name == ReclassRS})
	}
	return nil, diag.Newf("there is no inventory backend %q", o.Name).WithHint("use one of: reclass, reclass-rs, omegaconf")
}

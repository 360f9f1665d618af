// Package backend opens an inventory by the name of its backend. No other package tests that name.
package backend

import (
	"strings"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/migrate"
	"github.com/purser-dev/purser/internal/inventory/reclass"
	"github.com/purser-dev/purser/pkg/diag"
)

// The names, as Kapitan has them.
const (
	Reclass   = "reclass"
	ReclassRS = "reclass-rs" // Reclass, but a list or mapping inside a string is JSON
	OmegaConf = "omegaconf"
)

// Names returns them all.
func Names() []string { return []string{Reclass, ReclassRS, OmegaConf} }

// HasResolvers reports whether the values of a backend can come from elsewhere than the inventory's files.
func HasResolvers(name string) bool { return name == OmegaConf }

// Options say how to read an inventory.
type Options struct {
	Name     string // Reclass if empty
	Migrated bool   // files are read as Migrate would leave them
	model.Options
}

// Open lists the targets. If that has faults, it returns a Backend with the error.
func Open(f *folder.Folder, o Options) (model.Backend, error) {
	switch o.Name {
	case "", Reclass, ReclassRS:
		return reclass.Open(f, reclass.Options{Options: o.Options, PrintJSON: o.Name == ReclassRS})
	case OmegaConf:
		return openOmegaConf(f, o)
	}
	return nil, diag.Newf("there is no inventory backend %q", o.Name).WithHint("use one of: " + strings.Join(Names(), ", "))
}

func openOmegaConf(f *folder.Folder, o Options) (model.Backend, error) {
	if !o.Migrated {
		return omegaconf.Open(f, o.Options)
	}
	migration, err := migrate.Plan(f)
	if err != nil {
		return nil, err
	}
	migrated := *f
	migrated.Files = migration
	return omegaconf.Open(&migrated, o.Options, migration.Messages...)
}

// Migrate rewrites a reclass inventory for the backend with that name, if its syntax is another.
func Migrate(f *folder.Folder, name string) ([]*diag.Diagnostic, error) {
	if name != OmegaConf {
		return nil, nil
	}
	migration, err := migrate.Plan(f)
	if err == nil {
		err = migration.Write()
	}
	if err != nil {
		return nil, err
	}
	return migration.Messages, nil
}

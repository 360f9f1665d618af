package inventory

import (
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/settings"
)

// A Backend is a set of rules for merging classes and resolving what is in them.
type Backend string

// The backends, by the names that Kapitan gives them.
const (
	Reclass   Backend = backend.Reclass   // the default
	ReclassRS Backend = backend.ReclassRS // Reclass, but a list or mapping inside a string is JSON
	OmegaConf Backend = backend.OmegaConf
)

// Options says where an inventory is and how to read it.
type Options struct {
	Dir                string // the project folder; positions below it are relative to it
	Path               string // the inventory folder, from Dir; ./inventory if empty
	Backend            Backend
	ComposeTargetName  bool // folders are part of a target's name
	ClassWildcards     bool // an entry of classes may be a pattern
	SkipMissingClasses bool // as before the dependencies that hold them are fetched

	Types settings.Types
	Files files.FS // nil means the disk
}

func (o Options) openFolder() (*folder.Folder, error) {
	if o.Files == nil {
		o.Files = files.Disk{}
	}
	return folder.Open(o.Files, o.Dir, o.Path)
}

func (o Options) openBackend(f *folder.Folder) (model.Backend, error) {
	return backend.Open(f, backend.Options{
		Name: string(o.Backend), Naming: model.Naming{ComposeTargetName: o.ComposeTargetName, ClassWildcards: o.ClassWildcards, SkipMissingClasses: o.SkipMissingClasses},
	})
}

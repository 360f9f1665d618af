package loader

import (
	"os"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/diag"
)

// Options says where an inventory is and how to read it.
type Options struct {
	Dir                string // the project folder; positions below it are relative to it
	Path               string // the inventory folder, from Dir; ./inventory if empty
	Backend            string // one of the names in package backend
	ComposeTargetName  bool   // folders are part of a target's name
	ClassWildcards     bool   // an entry of classes may be a pattern
	SkipMissingClasses bool   // as before the dependencies that hold them are fetched
	Migrated           bool   // files are read as Migrate would leave them

	// These matter to a backend whose values can call resolvers.
	NoCode         bool                             // the repository's own never run, and a value that needs one is ???
	KapitanQuoting bool                             // YAML that one prints has only Kapitan's quotes
	LookupEnv      func(name string) (string, bool) // nil means os.LookupEnv

	Types settings.Types
	Files files.FS // nil means the disk
}

func (o Options) openFolder() (*folder.Folder, error) {
	if o.Files == nil {
		o.Files = files.Disk{}
	}
	return folder.Open(o.Files, o.Dir, o.Path)
}

func (o Options) forBackend() backend.Options {
	options := backend.Options{Name: o.Backend, Migrated: o.Migrated, Options: model.Options{
		ComposeTargetName: o.ComposeTargetName, ClassWildcards: o.ClassWildcards, SkipMissingClasses: o.SkipMissingClasses,
		NoCode: o.NoCode, LookupEnv: o.LookupEnv,
	}}
	if o.LookupEnv == nil {
		options.LookupEnv = os.LookupEnv
	}
	if o.KapitanQuoting {
		options.Quoting = codec.Kapitan
	}
	return options
}

// Migrate rewrites the files of a reclass inventory on the disk in the syntax of o.Backend: all of them, or none.
// It returns a note on what it did, and a warning for each place that needs a person.
func Migrate(o Options) ([]*diag.Diagnostic, error) {
	f, err := o.openFolder()
	if err != nil {
		return nil, err
	}
	return backend.Migrate(f, o.Backend)
}

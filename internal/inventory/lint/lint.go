// Package lint finds likely mistakes in an inventory and unused files, without compiling anything.
package lint

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/pkg/diag"
)

// Options choose the checks. Relative paths start at Dir, which is absolute.
type Options struct {
	Dir                                   string
	InventoryPath, RefsPath, CompiledPath string
	ComposeTargetName                     bool

	Files, Classes, Secrets bool
	// NearTags returns warnings for text that is almost a ref tag.
	NearTags func(text string) []*diag.Diagnostic
}

type linter struct {
	Options
	folder  *catalog.Folder
	catalog *catalog.Catalog // nil if the inventory does not open
	found   []*diag.Diagnostic
}

// Run returns notes, and then warnings by file and line. The error is for a check that could not run.
func Run(o Options) ([]*diag.Diagnostic, error) {
	l := linter{Options: o}
	var errs []error
	if o.Files || o.Classes {
		errs = append(errs, l.checkInventory())
	}
	if o.Secrets {
		errs = append(errs, l.checkSecrets())
	}
	slices.SortStableFunc(l.found, catalog.ByPosition)
	return diag.Merge(l.found), errors.Join(errs...)
}

func (l *linter) checkInventory() (err error) {
	options := catalog.Options{Dir: l.Dir, Path: l.InventoryPath, ComposeTargetName: l.ComposeTargetName}
	if l.folder, err = catalog.OpenFolder(options); errors.Is(err, fs.ErrNotExist) {
		l.found = append(l.found, diag.Notef(diag.Pos{}, "there is no inventory folder %s, so its checks are skipped", l.InventoryPath))
		return nil
	} else if err != nil {
		return err
	}
	var openErr error
	l.catalog, openErr = catalog.Open(options)
	sources, skipped, err := l.sources()
	if err == nil && l.Files {
		l.found = slices.Concat(l.found, skipped, asWarnings(openErr))
		err = l.checkFiles(sources)
	}
	if err == nil && l.Classes {
		if l.catalog == nil {
			return openErr
		}
		err = l.checkClasses(sources)
	}
	return err
}

// sources lists the YAML files below the inventory folder, and the targets and classes if they are elsewhere.
// Only those two kinds have a Name.
func (l *linter) sources() ([]*catalog.Source, []*diag.Diagnostic, error) {
	all, skipped, err := l.folder.List(l.folder.Root())
	if l.catalog == nil {
		return all, skipped, err
	}
	sources := append(l.catalog.Targets(), l.catalog.Classes()...)
	known := map[string]bool{}
	for _, s := range sources {
		known[s.Path()] = true
	}
	return append(sources, slices.DeleteFunc(all, func(s *catalog.Source) bool { return known[s.Path()] })...), skipped, err
}

func asWarnings(err error) []*diag.Diagnostic {
	all := diag.All(err)
	for _, d := range all {
		d.Severity = diag.Warning
	}
	return all
}

// Package lint finds likely mistakes in an inventory and unused files.
package lint

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
)

// Options choose the checks. Relative paths start at Dir, which is absolute.
type Options struct {
	FS            files.FS
	Dir           string
	Backend       backend.Options
	InventoryPath string

	Files, Classes bool
	// NearTags returns warnings for text that is almost a ref tag.
	NearTags func(text string) []*diag.Diagnostic
	// Misspelt returns warnings for parameters that nothing reads, and that nearly are a class's. It may be nil.
	Misspelt func(context.Context) ([]*diag.Diagnostic, error)
	// UnusedRefs returns warnings for the refs that no target uses. If it is nil, they are not looked for.
	UnusedRefs func(context.Context) ([]*diag.Diagnostic, error)
}

type linter struct {
	Options
	tree      *files.Tree
	folder    *folder.Folder
	inventory model.Backend
	found     []*diag.Diagnostic
}

// Run returns notes, and then warnings by file and line. The error is for a check that could not run.
func Run(ctx context.Context, o Options) ([]*diag.Diagnostic, error) {
	if !o.Files && !o.Classes && o.UnusedRefs == nil {
		return nil, diag.Newf("there is nothing to check").WithHint("remove one of the --skip flags, or add --search-secrets")
	}
	l := linter{Options: o, tree: files.NewTreeOn(o.FS, o.Dir)}
	var errs []error
	if o.Files || o.Classes {
		errs = append(errs, l.checkInventory(ctx))
	}
	if o.UnusedRefs != nil {
		unused, err := o.UnusedRefs(ctx)
		l.found, errs = append(l.found, unused...), append(errs, err)
	}
	slices.SortStableFunc(l.found, folder.ByPosition)
	return diag.Merge(l.found), errors.Join(errs...)
}

func (l *linter) checkInventory(ctx context.Context) (err error) {
	if l.folder, err = folder.Open(l.FS, l.Dir, l.InventoryPath); errors.Is(err, fs.ErrNotExist) {
		l.found = append(l.found, diag.Notef(diag.Pos{}, "there is no inventory folder %s, so its checks are skipped", l.InventoryPath))
		return nil
	} else if err != nil {
		return err
	}
	var openErr error
	if l.inventory, openErr = backend.Open(l.folder, l.Backend); l.inventory == nil {
		return openErr
	}
	listing := l.folder.List(l.folder.Root, folder.Visible)
	if err = listing.Err; err == nil && l.Files {
		l.found = slices.Concat(l.found, listing.Warnings, asWarnings(openErr))
		err = l.checkFiles(ctx, l.withOthers(listing))
	}
	if err == nil && l.Classes {
		err = l.checkClasses()
	}
	if err == nil && l.Classes && l.Misspelt != nil {
		var misspelt []*diag.Diagnostic
		misspelt, err = l.Misspelt(ctx)
		l.found = append(l.found, misspelt...)
	}
	return err
}

// withOthers returns the targets and classes, and then the other YAML files of the listing, which have no Name.
func (l *linter) withOthers(listing folder.Listing) []*folder.Source {
	all, known := slices.Concat(l.inventory.Targets().Sources, l.inventory.Classes().Sources), map[string]bool{}
	for _, file := range all {
		known[file.Path()] = true
	}
	for _, s := range listing.Sources {
		if !known[s.Path()] {
			all = append(all, s)
		}
	}
	return all
}

func asWarnings(err error) []*diag.Diagnostic {
	problems := diag.All(err)
	for _, d := range problems {
		d.Severity = diag.Warning
	}
	return problems
}

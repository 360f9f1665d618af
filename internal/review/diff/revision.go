package diff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/files/revision"
	"github.com/purser-dev/purser/pkg/compile"
)

// An Opener opens another folder as the work tree was opened, but with that folder's settings.
type Opener func(dir string) (Project, error)

// A history is a comparison with a revision.
type history struct {
	*comparison
	*revision.Revision
	selection compile.Selection
	selected  []string // in the work tree
}

// Revision compares the work tree with the revision that o names.
// If the error is only that some targets do not compile, the others are in the result.
func Revision(ctx context.Context, project Project, open Opener, o compile.DiffOptions) (_ *compile.Diff, err error) {
	now, err := openSide(project)
	if err != nil {
		return nil, err
	}
	name, published := cmp.Or(o.Revision, "HEAD"), project.Engine.Published(project.Options)
	h := history{comparison: &comparison{now: now, parameters: o.Parameters}, selection: o.Selection}
	h.Revision, err = revision.Open(ctx, files.Resolve(now.Dir()), name, filepath.Join(files.Resolve(filepath.Dir(published)), stage.Compiled))
	if err != nil {
		return nil, err
	}
	h.changed, h.selected = h.Changed, now.selected(ctx, now.names(), o.Selection)
	h.whole = len(o.Targets)+len(o.Labels) == 0
	if len(h.changed) == 0 {
		if err := h.checkSelection(ctx, nil); err != nil {
			return nil, err
		}
		return h.result(&compile.Diff{Commit: h.Commit})
	}
	area, err := stage.NewArea()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, area.Close()) }()
	if err := h.compare(ctx, area, open, name); err != nil {
		return nil, err
	}
	return h.result(&compile.Diff{Commit: h.Commit})
}

func (h history) compare(ctx context.Context, area *stage.Area, open Opener, name string) error {
	suspects, err := h.affectedBy(ctx, h.changed)
	if err != nil {
		return err
	}
	folder, err := area.NewFolder()
	if err != nil {
		return err
	}
	checkout, err := h.CheckOut(ctx, folder.Dir, h.fetched(ctx, suspects))
	if err != nil {
		return err
	}
	h.changed = slices.DeleteFunc(h.changed, checkout.Shares)
	if err := h.openOld(checkout, open, name); err != nil {
		for _, name := range h.selected {
			h.pairs = append(h.pairs, &pair{oldName: name, name: name, broken: err})
		}
		if err := h.checkSelection(ctx, nil); err != nil {
			return err
		}
		return h.run(ctx)
	}
	if err := h.pairUp(ctx, suspects); err != nil {
		return err
	}
	if err := h.run(ctx); err != nil || h.parameters {
		return err
	}
	return h.noteLostDependencies(ctx)
}

// affectedBy returns the selected targets that may differ because of those files.
func (h history) affectedBy(ctx context.Context, paths []string) ([]string, error) {
	if h.parameters || len(h.selected) == 0 {
		return h.selected, nil
	}
	options := h.now.Options
	options.Selection = compile.Selection{}
	if !h.whole { // a run over all of them has a quicker way
		options.Targets = h.selected
	}
	return h.now.Engine.AffectedBy(ctx, paths, options)
}

func (h history) openOld(checkout revision.Checkout, open Opener, name string) error {
	h.old = &side{revision: name, prefix: checkout.Prefix()}
	p, err := open(checkout.Path(files.Resolve(h.now.Dir())))
	if err != nil {
		return h.old.blame(err)
	}
	p.Options.SearchPaths = slices.Clone(p.Options.SearchPaths)
	paths := []*string{&p.Engine.Inventory.Path, &p.Engine.Refs.RefsPath, &p.Engine.Refs.FileRefsPath, &p.Options.OutputPath, &p.Options.Jinja2Filters}
	for i := range p.Options.SearchPaths {
		paths = append(paths, &p.Options.SearchPaths[i])
	}
	for _, path := range paths {
		if filepath.IsAbs(*path) {
			*path = checkout.Path(files.Resolve(*path))
		}
	}
	h.old, err = openSide(p)
	h.old.revision, h.old.prefix = name, checkout.Prefix()
	if h.old.inventory == nil && errors.Is(err, fs.ErrNotExist) {
		return nil // the project is new
	}
	return h.old.blame(err)
}

// pairUp takes the suspects, and the targets that one side lacks.
func (h history) pairUp(ctx context.Context, suspects []string) error {
	has := func(sorted []string, name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	}
	oldNames, names := h.old.names(), h.now.names()
	for _, name := range h.selected {
		if !has(oldNames, name) {
			h.pairs = append(h.pairs, &pair{name: name})
		} else if has(suspects, name) {
			h.pairs = append(h.pairs, &pair{oldName: name, name: name})
		}
	}
	removed := h.old.selected(ctx, slices.DeleteFunc(oldNames, func(name string) bool { return has(names, name) }), h.selection)
	for _, name := range removed {
		h.pairs = append(h.pairs, &pair{oldName: name})
	}
	h.sortPairs()
	return h.checkSelection(ctx, removed)
}

func (h history) sortPairs() {
	slices.SortFunc(h.pairs, func(a, b *pair) int { return cmp.Compare(cmp.Or(a.name, a.oldName), cmp.Or(b.name, b.oldName)) })
}

// checkSelection refuses a name or labels that neither side has, in the words of a compile.
func (h history) checkSelection(ctx context.Context, removed []string) (err error) {
	rest := h.selection
	rest.Targets = slices.DeleteFunc(slices.Clone(rest.Targets), func(name string) bool { return slices.Contains(removed, name) })
	if len(rest.Targets) > 0 || len(h.selected)+len(removed) == 0 {
		_, err = h.now.Engine.Targets(ctx, rest)
	}
	return err
}

// staysInInventory reports whether only inventory files changed, which no program is likely to read.
func (c *comparison) staysInInventory() bool {
	dir := files.Resolve(c.now.Abs(c.now.Engine.Inventory.Path))
	return !slices.ContainsFunc(c.changed, func(path string) bool {
		_, inside := files.Below(dir, path)
		return !inside
	})
}

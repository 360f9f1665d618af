package diff

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Project is a project folder, and the options that its own settings give a compile.
type Project struct {
	Engine  engine.Project
	Options compile.Options
}

// A side is the work tree or the revision.
type side struct {
	Project
	*files.Tree
	inventory *loader.Inventory // nil if the project is not there
	store     *session.Store

	// Of a revision: its name for messages, and what its folder has before the work tree's path.
	revision, prefix string
}

// openSide returns a side even if its inventory does not open.
func openSide(p Project) (s *side, err error) {
	s = &side{Project: p, Tree: files.NewTree(p.Engine.Dir), store: session.NewStore(p.Engine.Refs)}
	p.Engine.Inventory.KapitanQuoting = p.Options.KapitanQuoting
	s.inventory, err = loader.Open(p.Engine.Inventory)
	return s, err
}

func (s *side) names() []string {
	if s.inventory == nil {
		return nil
	}
	return s.inventory.Names()
}

// load returns an empty target for an empty name.
func (s *side) load(ctx context.Context, name string) (*loader.Target, error) {
	if name == "" {
		return &loader.Target{}, nil
	}
	target, err := s.inventory.Load(ctx, name)
	return target, s.blame(diag.Map(err, func(d *diag.Diagnostic) { d.Targets = []string{name} }))
}

// preview gives a fault of the whole run to each target.
func (s *side) preview(ctx context.Context, names []string, use func(map[string]engine.Preview) error) error {
	used := false
	err := s.Engine.Preview(ctx, s.Options, engine.PreviewOptions{Targets: names}, func(previews map[string]engine.Preview) error {
		for name, preview := range previews {
			preview.Err = s.blame(preview.Err)
			previews[name] = preview
		}
		used = true
		return use(previews)
	})
	if used || ctx.Err() != nil {
		return err
	}
	failed, err := map[string]engine.Preview{}, s.blame(err)
	for _, name := range names {
		failed[name] = engine.Preview{Err: err}
	}
	return use(failed)
}

// selected returns those of the sorted names that the selection picks. One that does not load may have any label.
func (s *side) selected(ctx context.Context, names []string, selection compile.Selection) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return len(selection.Targets) > 0 && !slices.Contains(selection.Targets, name)
	})
	if len(selection.Labels) == 0 || len(names) == 0 {
		return names
	}
	loading := slices.Clone(names)
	_, _ = s.inventory.LoadEach(ctx, loading, func(i int, target *loader.Target) { // a fault is reported when the target is compared
		if !target.Settings.HasLabels(selection.Labels) {
			names[i] = ""
		}
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// local writes the paths of a checkout as those of the work tree.
func (s *side) local(text string) string {
	if s.prefix == "" {
		return text
	}
	return strings.ReplaceAll(text, s.prefix, "")
}

// blame says that an error is the revision's. The work tree's file would show another line.
func (s *side) blame(err error) error {
	if s.revision == "" {
		return err
	}
	return diag.Map(err, func(d *diag.Diagnostic) {
		d.Message, d.Private = "at "+s.revision+": "+s.local(d.Message), true
		d.Pos.File, d.Detail, d.Hint = s.local(d.Pos.File), s.local(d.Detail), s.local(d.Hint)
	})
}

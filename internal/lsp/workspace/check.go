package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/review/validate"
	"github.com/purser-dev/purser/pkg/diag"
)

// Check returns what a compile's inventory stage, lint and the parameters' schema would say, each once. It keeps no target.
// Between two targets it calls pause, which may hold it up for work that is more urgent.
func (s *Snapshot) Check(ctx context.Context, pause func()) ([]*diag.Diagnostic, error) {
	found := diag.All(diag.Map(s.settingsErr, func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			d.Pos.File = config.FileName
		}
	}))
	if found = append(found, diag.All(s.openErr)...); s.Inventory == nil {
		return found, nil
	}
	documents, err := s.Documents(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range documents { // a class that no target uses has its errors too
		found = append(found, slices.DeleteFunc(slices.Clone(d.Problems), func(d *diag.Diagnostic) bool { return d.Severity != diag.Error })...)
	}
	if _, err := s.Hierarchies(ctx); err != nil { // so that the first request need not
		return nil, err
	}
	if found = slices.Concat(found, s.typed.Warnings(), s.checkTargets(ctx, pause)); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	linted, err := lint.Run(ctx, s.Project.LintOptions())
	linted = slices.DeleteFunc(append(linted, diag.All(err)...), func(d *diag.Diagnostic) bool { return d.Pos.File == "" })
	return distinct(diag.Merge(append(found, linted...))), context.Cause(ctx)
}

func (s *Snapshot) checkTargets(ctx context.Context, pause func()) []*diag.Diagnostic {
	schema, schemaErr := validate.OpenParameters(s.Tree, s.Options.Path, s.Project.Refs.Registry)
	if schema != nil {
		schema.NoCode = true
	}
	names, faults := make([]string, s.targets), make([][]*diag.Diagnostic, s.targets)
	for i := range names {
		names[i] = s.Files[i].Name
	}
	warnings, err := s.typed.LoadEach(ctx, names, func(i int, target *loader.Target) {
		faults[i] = schema.Check(target.Document.Get(source.Parameters), s.Display(s.Files[i].Path))
		for _, d := range faults[i] {
			d.Targets = []string{target.Name}
		}
		pause()
	})
	return slices.Concat(diag.All(schemaErr), warnings, slices.DeleteFunc(diag.All(err), s.needsCode), slices.Concat(faults...))
}

// needsCode reports whether a setting is refused only because ??? stands for the result of a resolver that did not run.
func (s *Snapshot) needsCode(d *diag.Diagnostic) bool {
	if d.Subject() != model.Unset {
		return false
	}
	text := s.Text(s.Abs(d.Pos.File))
	return !strings.Contains(text.Of(text.SpanOf(d)), model.Unset)
}

// distinct keeps the gravest of those that say the same, since lint repeats a file's errors as warnings.
func distinct(all []*diag.Diagnostic) []*diag.Diagnostic {
	type identity struct {
		pos     diag.Pos
		message string
	}
	slices.SortStableFunc(all, func(a, b *diag.Diagnostic) int { return int(a.Severity) - int(b.Severity) })
	seen := map[identity]bool{}
	return slices.DeleteFunc(all, func(d *diag.Diagnostic) (repeated bool) {
		id := identity{d.Pos, d.Message}
		repeated, seen[id] = seen[id], true
		return repeated
	})
}

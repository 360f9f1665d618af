package lsp

import (
	"context"
	"path/filepath"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/inventory"
)

// Where only a target can tell what a name leads to, this many are asked.
const askedTargets = 20

func definition(ctx context.Context, q *query) (found []protocol.Location, err error) {
	switch {
	case q.Entry != nil:
		found, err = q.classFiles(ctx)
	case q.Node == nil:
	case q.Expression == nil && q.Node.IsItem && q.Node.Parent.Name == "input_paths":
		found = q.inputFiles(ctx)
	case q.Expression != nil || q.Node.Key.Holds(q.offset):
		found, err = q.settings(ctx)
	}
	return unique(found), err
}

func (q *query) someUsers(ctx context.Context) ([]string, error) {
	targets, err := q.Users(ctx, q.document)
	return targets[:min(len(targets), askedTargets)], err
}

// inSomeUsers returns what the cursor is on, from each of someUsers that has it.
func (q *query) inSomeUsers(ctx context.Context) (found []inventory.Parameter, err error) {
	sub, ok := subjectOf(q.Node, q.Expression)
	if !ok {
		return nil, nil
	}
	targets, err := q.someUsers(ctx)
	for _, target := range targets {
		if parameter, err := sub.in(ctx, q.Inventory, target); err == nil {
			found = append(found, parameter)
		}
	}
	return found, err
}

func (q *query) classFiles(ctx context.Context) (found []protocol.Location, err error) {
	for _, path := range q.Entry.Paths {
		found = append(found, q.top(path))
	}
	if found != nil {
		return found, nil
	}
	targets, err := q.someUsers(ctx)
	for _, target := range targets {
		includes, _ := q.Inventory.Includes(ctx, target) // a target that fails leads nowhere
		for _, include := range includes {
			if class := q.Class(include.Class); class != nil && include.Written == q.Entry.Written {
				found = append(found, q.top(class.Path))
			}
		}
	}
	return found, err
}

// parameterPath returns the parameter that the cursor is on, if that is the same in every target.
func (q *query) parameterPath() []string {
	if q.Expression != nil {
		return q.Expression.Path
	}
	if section, path := q.Node.Path(); section == source.Parameters && len(path) > 0 {
		return path
	}
	return nil
}

// settings returns the keys that set the parameter, the one that wins first.
func (q *query) settings(ctx context.Context) (found []protocol.Location, err error) {
	if sub, ok := subjectOf(q.Node, q.Expression); ok && sub.isFixed() {
		related, err := q.Related(ctx, q.document)
		if found = q.keys(related, q.parameterPath()); found != nil || err != nil {
			return found, err
		}
	}
	parameters, err := q.inSomeUsers(ctx) // an alias or a reference may bring the mapping around it
	for _, parameter := range parameters {
		for _, layer := range slices.Backward(parameter.Layers) {
			if layer.Pos.File != "" {
				found = append(found, q.locationAt(layer.Pos))
			}
		}
	}
	return found, err
}

func (v view) keys(documents []*source.Document, path []string) (found []protocol.Location) {
	for _, d := range documents {
		if n := d.Parameter(path); n != nil && n.IsItem {
			found = append(found, v.location(d, n.Whole))
		} else if n != nil {
			found = append(found, v.location(d, n.Key))
		}
	}
	return found
}

func (q *query) inputFiles(ctx context.Context) (found []protocol.Location) {
	patterns := []string{q.Node.Value.Text()}
	if q.Node.Expressions != nil {
		parameters, _ := q.inSomeUsers(ctx) // it fails only if ctx ends
		for _, parameter := range parameters {
			patterns = append(patterns, parameter.Value.Text())
		}
	}
	reader := files.NewTree(q.Dir()).NewReader("")
	for _, pattern := range slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == "" }) {
		for _, base := range q.SearchPaths {
			matches, _ := reader.Glob(reader.Abs(base), pattern) // those that can be read will do
			for _, match := range matches {
				for _, path := range entryPoints(reader, match) {
					found = append(found, q.top(path))
				}
			}
		}
	}
	return found
}

// entryPoints returns the files to show for an input path, since an editor cannot go to a folder.
func entryPoints(reader *files.Reader, path string) (paths []string) {
	entries, err := reader.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, entry := range entries {
		if slices.Contains([]string{"__init__.py", "Chart.yaml", "kustomization.yaml"}, entry.Name()) {
			return []string{filepath.Join(path, entry.Name())}
		} else if !entry.IsDir() {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths
}

// references takes any place in a class that is no parameter for the class itself.
func references(ctx context.Context, q *query) (found []protocol.Location, err error) {
	documents, err := q.Documents(ctx)
	switch {
	case err != nil:
	case q.Entry != nil:
		found = q.usesOfClasses(documents, q.Entry.Paths)
	case q.Node != nil && q.parameterPath() != nil:
		found = q.usesOfParameter(documents, q.parameterPath())
	case !q.document.IsTarget && q.Expression == nil:
		found = q.usesOfClasses(documents, []string{q.document.Path})
	}
	return unique(found), err
}

func (q *query) usesOfClasses(documents []*source.Document, paths []string) (found []protocol.Location) {
	for _, d := range documents {
		if q.params.Context.IncludeDeclaration && slices.Contains(paths, d.Path) {
			found = append(found, q.top(d.Path))
		}
		for _, entry := range d.Entries {
			if slices.ContainsFunc(entry.Paths, func(path string) bool { return slices.Contains(paths, path) }) {
				found = append(found, q.location(d, entry.Span))
			}
		}
	}
	return found
}

// usesOfParameter counts a reference to one of its keys too.
func (q *query) usesOfParameter(documents []*source.Document, path []string) (found []protocol.Location) {
	if q.params.Context.IncludeDeclaration {
		found = q.keys(documents, path)
	}
	for _, d := range documents {
		for n := range d.Root.All() {
			for _, e := range n.Expressions {
				if hasPrefix(e.Path, path) {
					found = append(found, q.location(d, e.Span))
				}
			}
		}
	}
	return found
}

package jinja2

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/pkg/value"
)

// A world is the jinja.World of one file.
type world struct {
	*renderer
	ctx     context.Context
	folders []string // where templates are looked for
	filters map[string]jinja.Filter
}

func newWorld(ctx context.Context, r *renderer, folders []string) *world {
	w := &world{renderer: r, ctx: ctx, folders: folders}
	w.filters = w.kapitanFilters()
	return w
}

func (w *world) Load(name string) (jinja.Source, bool) {
	segments := slices.DeleteFunc(strings.Split(name, "/"), func(s string) bool { return s == "" || s == "." })
	if slices.ContainsFunc(segments, func(s string) bool { return s == ".." || strings.ContainsRune(s, filepath.Separator) }) {
		return jinja.Source{}, false
	}
	for _, folder := range w.folders {
		if path := below(folder, filepath.Join(segments...)); w.isFile(path) {
			return jinja.Source{Name: w.host.Display(path), Text: py.Must(w.host.ReadFile(path))}, true
		}
	}
	return jinja.Source{}, false
}

func (w *world) isFile(path string) bool {
	info, err := w.host.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (w *world) Filter(name string) jinja.Filter {
	if !py.Must(w.python.Has(w.ctx, name)) {
		return w.filters[name]
	}
	return func(v py.Value, a py.Args) py.Value {
		args := []value.Value{forPython(v)}
		for _, arg := range a.Positional {
			args = append(args, forPython(arg))
		}
		var keywords []value.Entry
		for _, k := range a.Keywords {
			keywords = append(keywords, value.Field(k.Name, forPython(k.Value)))
		}
		return py.From(py.Must(w.python.Call(w.ctx, name, args, value.NewMap(keywords...))))
	}
}

// forPython converts an argument of a Python filter. Generators, ranges and the views of a dict go as lists.
func forPython(v py.Value) value.Value {
	switch v.Type() {
	case "generator", "range", "dict_keys", "dict_values", "dict_items":
		v = py.NewList(py.Items(v)...)
	}
	return py.Tree(v)
}

func (w *world) FilterNames() []string { return slices.Collect(maps.Keys(w.filters)) }

func (w *world) Untracked(what string) { py.Check(w.host.Untracked(what)) }

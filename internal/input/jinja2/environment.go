package jinja2

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jinja"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/pkg/value"
)

// An environment is the jinja.Environment of one file.
type environment struct {
	*renderer
	ctx     context.Context
	folders []string // where templates are looked for
	filters map[string]jinja.Filter
}

func newEnvironment(ctx context.Context, r *renderer, folders []string) *environment {
	e := &environment{renderer: r, ctx: ctx, folders: folders}
	e.filters = e.kapitanFilters()
	return e
}

func (e *environment) Load(name string) (jinja.Source, bool) {
	segments := slices.DeleteFunc(strings.Split(name, "/"), func(s string) bool { return s == "" || s == "." })
	if slices.ContainsFunc(segments, func(s string) bool { return s == ".." || strings.ContainsRune(s, filepath.Separator) }) {
		return jinja.Source{}, false
	}
	for _, folder := range e.folders {
		if path := below(folder, filepath.Join(segments...)); e.isFile(path) {
			return jinja.Source{Name: e.host.Display(path), Text: py.Must(e.host.ReadFile(path))}, true
		}
	}
	return jinja.Source{}, false
}

func (e *environment) isFile(path string) bool {
	info, err := e.host.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (e *environment) Filter(name string) jinja.Filter {
	if !py.Must(e.python.Has(e.ctx, name)) {
		return e.filters[name]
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
		return py.From(py.Must(e.python.Call(e.ctx, name, args, value.NewMap(keywords...))))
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

func (e *environment) FilterNames() []string { return slices.Collect(maps.Keys(e.filters)) }

func (e *environment) Untracked(what string) { py.Check(input.Untracked(e.host, what)) }

package jinja2

import (
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// variables returns the context of one file. It is that file's own copy, so what the template changes ends with it.
func (r *renderer) variables(step input.Step) (*py.Dict, error) {
	target := r.host.Settings().Target
	document, err := r.host.Document(target)
	if err != nil {
		return nil, err
	}
	inventory := py.From(document)
	vars := &py.Dict{}
	vars.Set(py.Str("inventory"), inventory)
	vars.Set(py.Str("inventory_global"), py.Lazy(func() py.Value {
		all := r.allTargets()
		all.Set(py.Str(target), inventory)
		return all
	}))
	vars.Set(py.Str("input_params"), py.From(step.Params()))
	vars.Set(py.Str("topics"), &py.Func{Name: "topics", Run: r.topics})
	for name, v := range section(inventory, "parameters", "kapitan", "vars").All() {
		vars.Set(name, v)
	}
	return vars, nil
}

// section returns the dict at a path, or an empty one.
func section(v py.Value, path ...string) *py.Dict {
	d, ok := v.(*py.Dict)
	switch {
	case !ok:
		return &py.Dict{}
	case len(path) == 0:
		return d
	}
	return section(d.Field(path[0]), path[1:]...)
}

// allTargets returns inventory_global, which resolves a target when it is first read.
func (r *renderer) allTargets() *py.Dict {
	all := &py.Dict{}
	names, look := r.host.TargetNames()
	for _, name := range names {
		all.Set(py.Str(name), py.Lazy(func() py.Value { return py.From(py.Must(r.host.Document(name))) }))
	}
	all.Look = look
	return all
}

func (r *renderer) topics(a py.Args) py.Value {
	name := ""
	if given := a.Bind(0, "name")[0]; py.Truth(given) {
		name = py.Text(given)
	}
	return py.From(py.Must(r.host.Topics(name)))
}

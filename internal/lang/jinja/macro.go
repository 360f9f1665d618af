package jinja

import (
	"cmp"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
	"github.com/purser-dev/purser/internal/suggest"
)

// A macro is a definition and the frame whose variables it sees.
type macro struct {
	def     *syntax.Macro
	closure *frame
}

func (*macro) Type() string { return "macro" }

func (m *macro) Wrap() (string, py.Value, string) {
	if m.def.Name == "" {
		return "<Macro anonymous", nil, ">"
	}
	return "<Macro ", py.Str(m.def.Name), ">"
}

func (m *macro) Attr(name string) py.Value {
	switch name {
	case "name":
		if m.def.Name == "" {
			return py.None{}
		}
		return py.Str(m.def.Name)
	case "arguments":
		names := py.NewTuple()
		for _, param := range m.def.Params {
			names.Items = append(names.Items, py.Str(param.Name))
		}
		return names
	case "catch_kwargs":
		return py.Bool(m.def.Kwargs)
	case "catch_varargs":
		return py.Bool(m.def.Varargs)
	case "caller":
		return py.Bool(m.def.Caller)
	}
	return nil
}

func (m *macro) Call(a py.Args) py.Value {
	f := m.closure.inner().begin(m.def.Body)
	f.top = nil
	m.bind(f, a)
	site := f.at
	f.enter("called")
	for _, param := range m.def.Params {
		if f.get(param.Name) == nil {
			absent := py.Absent("%s was called without its argument %q", m.name(), param.Name)
			absent.Pos = site
			f.set(param.Name, py.Or(f.eval(param.Value), absent))
		}
	}
	text := f.capture(func() { f.run(m.def.Body.Stmts) })
	f.leave()
	return py.Str(text)
}

func (m *macro) name() string { return cmp.Or(m.def.Name, "caller") }

// bind sets the parameters that were given, and the special variables.
func (m *macro) bind(f *frame, a py.Args) {
	params, given := m.def.Params, min(len(a.Positional), len(m.def.Params))
	for i, param := range params {
		if f.set(param.Name, nil); i < given {
			f.set(param.Name, a.Positional[i])
		}
	}
	takesCaller := m.def.Caller && m.def.Param("caller") < 0
	if takesCaller {
		f.set("caller", f.place(py.Absent("%s uses caller, so it must be called with {%% call %%}", m.name())))
	}
	extra := &py.Dict{}
	for _, k := range a.Keywords {
		switch {
		case m.def.Param(k.Name) >= given, k.Name == "caller" && takesCaller:
			f.set(k.Name, k.Value)
		case m.def.Kwargs:
			extra.Set(py.Str(k.Name), k.Value)
		default:
			panic(m.unwanted(k.Name))
		}
	}
	if m.def.Kwargs {
		f.set("kwargs", extra)
	}
	if m.def.Varargs {
		f.set("varargs", py.NewTuple(a.Positional[given:]...))
	} else if len(a.Positional) > given {
		panic(py.Errorf("too many arguments for %s, which takes %d", m.name(), given))
	}
}

func (m *macro) unwanted(keyword string) *py.Error {
	switch {
	case m.def.Param(keyword) >= 0:
		return py.Errorf("%s got two values for %q", m.name(), keyword)
	case keyword == "caller":
		return py.Errorf("%s does not use caller, so it cannot be called with {%% call %%}", m.name())
	}
	var names []string
	for _, param := range m.def.Params {
		names = append(names, param.Name)
	}
	return py.Errorf("%s has no parameter %q", m.name(), keyword).WithHint(suggest.Hint(keyword, names))
}

package jinja

import (
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

type variables map[string]py.Value

// A page is what a template, its parents and their blocks share: Jinja2's context.
type page struct {
	vars       variables // those given, and those set at the top level
	exported   map[string]bool
	blocks     map[string][]block // the child's comes first
	autoescape *bool
}

// escaping says whether printed values are escaped. It follows the text, not the calls.
type escaping uint8

const (
	escapeOff escaping = iota
	escapeOn
	escapeByPage // the tag's argument is no constant
)

// A frame is a running scope.
type frame struct {
	*render
	page     *page
	file     string
	outer    *frame
	locals   []local
	escaping escaping
	// top is the frame of the template's top level, unless this one is in a macro, a block or a set block.
	top        *frame
	parent     *template // of a top frame, once extends has run; its output is then dropped
	extendedAt diag.Pos
}

// A local is a variable of a frame. Without a value, it only hides the page's.
type local struct {
	name  string
	value py.Value
}

func (f *frame) inner() *frame {
	return &frame{render: f.render, page: f.page, file: f.file, outer: f, escaping: f.escaping, top: f.top}
}

// begin empties the frame for a run of that scope.
func (f *frame) begin(scope *syntax.Scope) *frame {
	f.locals = f.locals[:0]
	for _, name := range scope.Hides {
		f.locals = append(f.locals, local{name: name})
	}
	return f
}

func (f *frame) mark(at syntax.Pos) diag.Pos {
	f.at = position(f.file, at)
	return f.at
}

func (f *frame) local(name string) *local {
	for i := range f.locals {
		if f.locals[i].name == name {
			return &f.locals[i]
		}
	}
	return nil
}

func (f *frame) set(name string, v py.Value) {
	if l := f.local(name); l != nil {
		l.value = v
	} else {
		f.locals = append(f.locals, local{name, v})
	}
	if f.top == f {
		f.page.vars[name], f.page.exported[name] = v, !strings.HasPrefix(name, "_")
	}
}

// get returns a variable, or nil.
func (f *frame) get(name string) py.Value {
	for scope := f; scope != nil; scope = scope.outer {
		if l := scope.local(name); l != nil {
			return l.value
		}
	}
	switch v := f.page.vars[name].(type) {
	case nil:
		return f.globals[name]
	case py.Lazy:
		return v()
	default:
		return v
	}
}

// visible returns the variables that a template or block gets if it is given the context.
func (f *frame) visible() variables {
	var vars variables
	if f.outer == nil {
		vars = maps.Clone(f.page.vars)
	} else {
		vars = f.outer.visible()
	}
	for _, l := range f.locals {
		if l.value != nil {
			vars[l.name] = l.value
		}
	}
	return vars
}

func (f *frame) variable(e *syntax.Name) py.Value {
	if v := f.get(e.Name); v != nil {
		return v
	}
	return &py.Undefined{Pos: position(f.file, e.Pos), Explain: func() *py.Error {
		vars := f.visible()
		hint := suggest.Hint(e.Name, slices.AppendSeq(slices.Collect(maps.Keys(vars)), maps.Keys(f.globals)))
		if vars[e.Name] != nil {
			hint = "the template sets it further down, which hides the given value here"
		}
		return py.Errorf("the variable %q is undefined", e.Name).WithHint(hint)
	}}
}

// assign binds a target to a value.
func (f *frame) assign(target syntax.Expr, v py.Value) {
	switch target := target.(type) {
	case *syntax.Name:
		f.set(target.Name, v)
	case *syntax.Tuple:
		f.mark(target.Pos)
		for i, item := range py.Unpack(v, len(target.Items)) {
			f.assign(target.Items[i], item)
		}
	case *syntax.Attr:
		owner := f.eval(target.Of)
		ns, ok := owner.(*namespace)
		if f.mark(target.Pos); !ok {
			panic(py.WrongType(owner, "a namespace").WithHint("make one with namespace(), or change a dict with {% do d.update({key: value}) %}"))
		}
		ns.attrs.Set(py.Str(target.Name), v)
	}
}

// escapes reports whether values that are printed here get escaped.
func (f *frame) escapes() bool {
	return f.escaping == escapeOn || f.escaping == escapeByPage && *f.page.autoescape
}

// rendered returns text that a template produced: under autoescape it is safe already.
func rendered(text string, autoescape bool) py.Value {
	if autoescape {
		return py.Markup(text)
	}
	return py.Str(text)
}

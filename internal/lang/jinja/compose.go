package jinja

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
	"github.com/purser-dev/purser/pkg/diag"
)

// renderTemplate prints a template and then, if it extends one, its parent.
func (r *render) renderTemplate(t *template, vars variables) *page {
	p := &page{vars: vars, exported: map[string]bool{}, blocks: map[string][]block{}, autoescape: new(false)}
	p.addBlocks(t)
	r.runTop(t, p)
	return p
}

func (r *render) runTop(t *template, p *page) {
	f := &frame{render: r, page: p, file: t.name}
	f.top = f
	f.begin(t.Body)
	f.locals = append(f.locals, local{"self", self{f}})
	if f.run(t.Body.Stmts); f.parent != nil {
		r.at = f.extendedAt
		r.enter("extended")
		r.runTop(f.parent, p)
		r.leave()
	}
}

// find returns the template of that name, or nil.
func (r *render) find(name string) *template {
	t, ok := r.loaded[name]
	if !ok {
		if source, found := r.environment.Load(name); found {
			t = r.compile(source)
		}
		r.loaded[name] = t
	}
	return t
}

func notFound(names ...string) *py.Error {
	hint := "templates are looked for beside the file being compiled, then in the search paths"
	quoted := make([]string, len(names))
	for i, name := range names {
		if quoted[i] = strconv.Quote(name); slices.Contains(strings.Split(name, "/"), "..") {
			hint = `a name with ".." is never found: write it from a search path`
		}
	}
	return &py.Error{Err: diag.Newf("cannot find the template %s", strings.Join(quoted, " or ")).About(strings.Join(names, " ")), Hint: hint}
}

func (f *frame) load(e syntax.Expr) *template {
	v := f.eval(e)
	f.mark(e.At())
	t := f.find(py.Text(v))
	if t == nil {
		panic(notFound(py.Text(v)))
	}
	return t
}

func (f *frame) extend(s *syntax.Extends) {
	if f.parent != nil {
		panic(py.Errorf("a template can extend only one other"))
	}
	f.parent, f.extendedAt = f.load(s.Template), f.mark(s.Pos)
	f.page.addBlocks(f.parent)
}

func (f *frame) include(s *syntax.Include) {
	choice := f.eval(s.Template)
	f.mark(s.Template.At())
	if _, one := py.AsText(choice); one {
		choice = py.NewList(choice)
	} else if !py.Truth(choice) {
		choice = py.NewList()
	}
	var tried []string
	for name := range py.Each(choice) {
		if py.IsUndefined(name) {
			continue
		}
		if t := f.find(py.Text(name)); t != nil {
			f.out.Add(f.module(t, s.WithContext, "included").text)
			return
		}
		tried = append(tried, py.Text(name))
	}
	switch {
	case s.IgnoreMissing:
	case tried == nil:
		panic(py.Errorf("include was given no template's name"))
	default:
		panic(notFound(tried...))
	}
}

func (f *frame) importModule(s *syntax.Import) {
	m := f.module(f.load(s.Template), s.WithContext, "imported")
	bind := func(name string, v py.Value) {
		if f.set(name, v); f.top == f {
			f.page.exported[name] = false
		}
	}
	if s.As != "" {
		bind(s.As, m)
	}
	for _, alias := range s.Names {
		bind(alias.As, f.item(m, py.Str(alias.Name), s.Template))
	}
}

// A module is a template that has run: its output, and the macros and variables of its top level.
type module struct {
	page *page
	text string
}

func (f *frame) module(t *template, withContext bool, how string) *module {
	if !withContext && t.module != nil {
		return t.module
	}
	m, vars := &module{}, variables{}
	if withContext {
		vars = f.visible()
	}
	f.enter(how)
	m.text = f.capture(func() { m.page = f.renderTemplate(t, vars) })
	f.leave()
	if !withContext {
		t.module = m
	}
	return m
}

func (*module) Type() string     { return "template" }
func (*module) HTML()            {}
func (m *module) String() string { return m.text }

func (m *module) Names() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.page.exported)), func(name string) bool { return !m.page.exported[name] })
}

func (m *module) Attr(name string) py.Value {
	if !m.page.exported[name] {
		return nil
	}
	return m.page.vars[name]
}

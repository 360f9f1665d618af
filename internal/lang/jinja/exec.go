package jinja

import (
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
)

func (f *frame) run(stmts []syntax.Stmt) {
	for _, stmt := range stmts {
		f.mark(stmt.At())
		f.exec(stmt)
	}
}

func (f *frame) runScope(scope *syntax.Scope) { f.begin(scope).run(scope.Stmts) }

// silent reports whether the template has a parent, so that only its blocks print.
func (f *frame) silent() bool { return f.top != nil && f.top.parent != nil }

func (f *frame) exec(stmt syntax.Stmt) {
	switch s := stmt.(type) {
	case *syntax.Text:
		if !f.silent() {
			f.out.Add(s.Text)
		}
	case *syntax.Print:
		if !f.silent() {
			f.print(s)
		}
	case *syntax.Do:
		f.eval(s.Value)
	case *syntax.If:
		if f.truth(s.Test) {
			f.run(s.Then)
		} else {
			f.run(s.Else)
		}
	case *syntax.For:
		f.loop(s, f.eval(s.Over), 0)
	case *syntax.Set:
		f.assign(s.Target, f.eval(s.Value))
	case *syntax.Capture:
		f.captureBlock(s)
	case *syntax.With:
		inner := f.inner().begin(s.Body)
		for i, target := range s.Targets {
			inner.assign(target, f.eval(s.Values[i]))
		}
		inner.run(s.Body.Stmts)
	case *syntax.Autoescape:
		f.autoescape(s)
	case *syntax.Macro:
		f.set(s.Name, &macro{s, f})
	case *syntax.CallBlock:
		f.out.Add(py.Text(f.call(s.Call, py.Keyword{Name: "caller", Value: &macro{s.Caller, f}})))
	case *syntax.Block:
		f.block(s)
	case *syntax.Extends:
		f.extend(s)
	case *syntax.Include:
		f.include(s)
	case *syntax.Import:
		f.importModule(s)
	}
}

func (f *frame) print(s *syntax.Print) {
	v := f.eval(s.Value)
	f.mark(s.Value.At())
	// Jinja2 prints a literal when it compiles, before a computed autoescape is known.
	if _, literal := s.Value.(*syntax.Literal); f.escapes() && (!literal || f.escaping == escapeOn) {
		v = py.Escape(v)
	}
	f.out.Add(py.String(v))
}

func (f *frame) captureBlock(s *syntax.Capture) {
	inner := f.inner()
	if s.Target != nil {
		inner.top = nil
	}
	result := rendered(f.capture(func() { inner.runScope(s.Body) }), f.escapes())
	if s.Filter != nil {
		result = inner.apply(s.Filter, result)
	}
	switch {
	case s.Target == nil:
		f.out.Add(py.Text(result))
	case *f.page.autoescape:
		f.assign(s.Target, py.Markup(py.String(result)))
	default:
		f.assign(s.Target, result)
	}
}

func (f *frame) autoescape(s *syntax.Autoescape) {
	inner, before := f.inner(), *f.page.autoescape
	*f.page.autoescape = f.truth(s.Enabled)
	switch _, literal := s.Enabled.(*syntax.Literal); {
	case !literal || f.escaping == escapeByPage:
		inner.escaping = escapeByPage
	case *f.page.autoescape:
		inner.escaping = escapeOn
	default:
		inner.escaping = escapeOff
	}
	inner.runScope(s.Body)
	*f.page.autoescape = before
}

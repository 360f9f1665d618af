package jsonnet

import (
	"slices"

	"github.com/google/go-jsonnet/ast"
)

func (c *compiler) function(n *ast.Function, s scope) expr {
	s = s.withFrame()
	params := make([]parameter, len(n.Parameters))
	for i := range n.Parameters {
		p := &n.Parameters[i]
		params[i] = parameter{name: string(p.Name), optional: p.DefaultArg != nil}
		if c.library.mode == CPP && slices.ContainsFunc(params[:i], func(earlier parameter) bool { return earlier.name == params[i].name }) {
			panic(failf(c.mark(&p.LocRange), "the parameter %s is named twice", p.Name))
		}
		if b := s.declare(p.Name); params[i].optional {
			b.initial = new(expr)
			params[i].fallback = b.initial
		}
	}
	for i, p := range params {
		if p.optional {
			*p.fallback = c.compile(n.Parameters[i].DefaultArg, s.inThunk())
		}
	}
	p := newPrototype(c.mark(n.Loc()), params)
	s.tail = true
	p.body = c.result(n.Body, s).code
	p.size, p.variables = s.layout.size, s.layout.variables
	return expr{
		code:  func(_ *evaluation, f *frame) val { return &function{p, f} },
		ready: func(f *frame) val { return &function{p, f} },
	}
}

// A callSite is a compiled call.
type callSite struct {
	at         mark
	target     code
	positional []expr
	named      []namedArgument
	strict     bool
}

type namedArgument struct {
	name string
	expr
}

func (c *compiler) apply(n *ast.Apply, s scope) expr {
	target := c.compile(n.Target, s)
	site := &callSite{at: c.mark(n.Loc()), target: target.code, strict: n.TailStrict}
	native, _ := target.constant.(*function)
	site.positional = make([]expr, len(n.Arguments.Positional))
	for i, arg := range n.Arguments.Positional {
		if site.strict || native != nil && i < native.eager {
			site.positional[i] = c.compile(arg.Expr, s)
		} else {
			site.positional[i] = c.lazy(arg.Expr, s)
		}
	}
	for _, arg := range n.Arguments.Named {
		site.named = append(site.named, namedArgument{string(arg.Name), c.lazy(arg.Arg, s)})
	}
	if n.TailStrict && s.tail {
		return expr{code: site.callLast}
	}
	return expr{code: site.call}
}

func (c *callSite) call(e *evaluation, f *frame) val {
	fn, callee := c.prepare(e, f)
	return e.invoke(c.at, fn, callee)
}

func (c *callSite) callLast(e *evaluation, f *frame) val {
	fn, callee := c.prepare(e, f)
	e.tailCall = tailCall{c.at, fn, callee}
	return nil
}

// prepare returns the function, and a frame with its arguments.
func (c *callSite) prepare(e *evaluation, f *frame) (*function, *frame) {
	target := c.target(e, f)
	fn, ok := target.(*function)
	if !ok {
		panic(notCallable(c.at, target))
	}
	callee := fn.newFrame(c.at, len(c.positional))
	for i := range c.positional {
		callee.slots[i] = c.positional[i].argument(e, f, c.strict || i < fn.eager)
	}
	for i := range c.named {
		slot := fn.slotFor(c.at, callee, c.named[i].name)
		*slot = c.named[i].argument(e, f, c.strict)
	}
	if len(c.positional) < fn.required {
		fn.checkComplete(c.at, callee)
	}
	if c.strict {
		for i, p := range fn.params {
			if callee.slots[i] == nil && p.fallback != nil {
				callee.slots[i] = e.run(c.at, p.fallback.code, callee)
			}
		}
	}
	return fn, callee
}

func (x *expr) argument(e *evaluation, f *frame, needed bool) val {
	if needed {
		return x.code(e, f)
	}
	return x.delay(f)
}

func notCallable(at mark, target val) *failure {
	failed := wrongKind(at, "what is called", functionKind, target)
	if target.kind() == nullKind {
		return failed.withHint("std.native gives null for a name that it does not know")
	}
	return failed
}

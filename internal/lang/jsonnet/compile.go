package jsonnet

import (
	"cmp"
	"strconv"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/internal/lang/jsonnet/syntax"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/value"
)

// Expressions nest on Go's stack too. This many count as one level of depth.
const nestingPerLevel = 64

// code computes an expression in a frame. It never returns a thunk.
type code func(e *evaluation, f *frame) val

// An expr is a compiled expression.
type expr struct {
	code     code
	constant val // its value, if that is always the same
	// ready returns its value or thunk if that takes no evaluation, and otherwise nil. It may itself be nil.
	ready func(f *frame) val
}

func constant(v val) expr {
	return expr{code: func(*evaluation, *frame) val { return v }, constant: v}
}

// delay returns the value of x if it is at hand, and otherwise a thunk.
func (x *expr) delay(f *frame) val {
	if x.constant != nil {
		return x.constant
	}
	if x.ready != nil {
		if v := x.ready(f); v != nil {
			return v
		}
	}
	return &thunk{code: x.code, env: f}
}

// A compiler turns the tree of one file into code. It panics with a failure at a static error.
type compiler struct {
	library *library
	path    string
	source  *syntax.File // nil for the standard library, whose tree is desugared
	start   mark         // nil unless it is the user's code, to which errors and values may point
	std     *binding
}

// file returns the code of a whole file.
func (c *compiler) file() unit {
	s := scope{layout: &layout{}}
	path := c.path
	*s.declareLocal("std").initial = expr{code: func(e *evaluation, _ *frame) val { return e.library.newObject(path) }}
	c.std = s.variables
	body := c.compile(c.source.Root, s).code
	size := s.layout.size
	return func(e *evaluation) val { return body(e, newFrame(nil, size)) }
}

func (c *compiler) mark(at *ast.LocationRange) mark {
	if c.start == nil || !at.IsSet() {
		return nil
	}
	pos := c.source.Pos(at.Begin)
	return new(value.Value{}.WithPosIn(*c.start, pos.Line, pos.Column))
}

// compile is for an expression whose value is used further.
func (c *compiler) compile(n ast.Node, s scope) expr {
	s.tail = false
	return c.result(n, s)
}

// lazy is compile for an expression that is given to delay. A variable that is always in its slot needs no thunk.
func (c *compiler) lazy(n ast.Node, s scope) expr {
	if v, ok := n.(*ast.Var); ok {
		if b := s.lookup(v.Id); b != nil && b.initial == nil {
			return c.compile(n, s)
		}
	}
	return c.compile(n, s.inThunk())
}

// result is for an expression whose value is that of its parent.
func (c *compiler) result(n ast.Node, s scope) expr {
	s.nesting++
	x := c.node(n, s)
	if s.nesting%nestingPerLevel == 0 && x.constant == nil {
		inner := x.code
		x.code = func(e *evaluation, f *frame) val { return e.run(nil, inner, f) }
	}
	return x
}

func (c *compiler) node(node ast.Node, s scope) expr {
	switch n := node.(type) {
	case *ast.LiteralNull, *ast.LiteralBoolean, *ast.LiteralNumber, *ast.LiteralString:
		return c.literal(n)
	case *ast.Parens:
		return c.result(n.Inner, s)
	case *ast.Var:
		return c.variable(n, s)
	case *ast.Local:
		return c.local(n, s)
	case *ast.Conditional:
		return c.conditional(n, s)
	case *ast.Assert:
		check, rest := c.assertion(c.mark(n.Loc()), n.Cond, n.Message, s), c.result(n.Rest, s).code
		return expr{code: func(e *evaluation, f *frame) val { check(e, f); return rest(e, f) }}
	case *ast.Error:
		return expr{code: raise(c.mark(n.Loc()), c.compile(n.Expr, s).code)}
	case *ast.Function:
		return c.function(n, s)
	case *ast.Apply:
		return c.apply(n, s)
	case *ast.Array:
		return c.array(n, s)
	case *ast.ArrayComp:
		return c.arrayComprehension(n, s)
	case *ast.Object:
		return c.object(c.mark(n.Loc()), n.Fields, s)
	case *ast.DesugaredObject:
		return c.object(nil, resugar(n), s)
	case *ast.ObjectComp:
		return c.objectComprehension(n, s)
	case *ast.Import:
		return c.imported(n, n.File, asCode)
	case *ast.ImportStr:
		return c.imported(n, n.File, asText)
	case *ast.ImportBin:
		return c.imported(n, n.File, asBytes)
	}
	return c.operation(node, s)
}

func (c *compiler) literal(node ast.Node) expr {
	at := c.mark(node.Loc())
	switch n := node.(type) {
	case *ast.LiteralBoolean:
		return constant(&boolean{n.Value, at})
	case *ast.LiteralString:
		return constant(constantText(c.unescape(n), at))
	case *ast.LiteralNumber:
		is, err := strconv.ParseFloat(n.OriginalString, 64)
		if err != nil { // an error only if it is reached
			return expr{code: func(*evaluation, *frame) val { return newNumber(at, is) }}
		}
		return constant(&number{is, at})
	}
	return constant(&null{at})
}

func (c *compiler) unescape(n *ast.LiteralString) string {
	if c.source == nil || !n.Kind.FullyEscaped() {
		return n.Value
	}
	s, err := syntax.Unescape(n.Value)
	if c.library.mode == CPP && syntax.HasBrokenPair(n.Value) {
		err = syntax.ErrBrokenPair
	}
	if err != nil {
		panic(&failure{c.mark(n.Loc()), err})
	}
	return s
}

func (c *compiler) variable(n *ast.Var, s scope) expr {
	b := s.lookup(n.Id)
	if b == nil {
		hint := suggest.Hint(string(n.Id), append(s.names(), "true", "false", "null", "self"))
		panic(failf(c.mark(n.Loc()), "unknown variable: %s", n.Id).
			withHint(cmp.Or(hint, "define it with local, or put it in quotes if it is text")))
	}
	if b.isLocal && b.initial.constant != nil {
		return *b.initial
	}
	s.noteRead(b)
	at, hops, slot, initial := c.mark(n.Loc()), s.hopsTo(b.layout), b.slot, b.initial
	return expr{
		code: func(e *evaluation, f *frame) val {
			f = f.outer(hops)
			if f.slots[slot] == nil {
				f.slots[slot] = e.run(at, initial.code, f)
			}
			return e.force(at, &f.slots[slot])
		},
		ready: func(f *frame) val { return f.outer(hops).slots[slot] },
	}
}

// local leaves no code of its own; see frame.
func (c *compiler) local(n *ast.Local, s scope) expr {
	locals := make([]*binding, len(n.Binds))
	for i := range n.Binds {
		locals[i] = s.declareLocal(n.Binds[i].Variable)
	}
	for i, b := range locals {
		*b.initial = c.compile(definition(n.Binds[i].Fun, n.Binds[i].Body), s.inInitialOf(b))
	}
	return c.result(n.Body, s)
}

// definition returns what f(x) = body or x = body defines.
func definition(method *ast.Function, body ast.Node) ast.Node {
	if method != nil {
		return method
	}
	return body
}

func (c *compiler) conditional(n *ast.Conditional, s scope) expr {
	test := c.condition(n.Cond, "a condition", s)
	then, otherwise := c.result(n.BranchTrue, s).code, constant(nullValue).code
	if n.BranchFalse != nil {
		otherwise = c.result(n.BranchFalse, s).code
	}
	return expr{code: func(e *evaluation, f *frame) val {
		if test.holds(e, f) {
			return then(e, f)
		}
		return otherwise(e, f)
	}}
}

// A condition is an expression that must give a boolean.
type condition struct {
	code code
	at   mark
	role string
}

func (c *compiler) condition(n ast.Node, role string, s scope) *condition {
	return &condition{c.compile(n, s).code, c.mark(n.Loc()), role}
}

func (c *condition) holds(e *evaluation, f *frame) bool {
	v := c.code(e, f)
	b, ok := v.(*boolean)
	if !ok {
		panic(wrongKind(c.at, c.role, booleanKind, v))
	}
	return b.is
}

func (c *compiler) assertion(at mark, claim, message ast.Node, s scope) code {
	test := c.condition(claim, "an assertion", s)
	if message == nil {
		message = &ast.LiteralString{Value: "Assertion failed"}
	}
	fail := raise(at, c.compile(message, s).code)
	return func(e *evaluation, f *frame) val {
		if !test.holds(e, f) {
			fail(e, f)
		}
		return trueValue
	}
}

func raise(at mark, message code) code {
	return func(e *evaluation, f *frame) val { panic(raised(at, e.toText(at, message(e, f)).String())) }
}

func (c *compiler) imported(n ast.Node, name *ast.LiteralString, as importKind) expr {
	at, site := c.mark(n.Loc()), importSite{c.path, c.unescape(name)}
	return expr{code: func(e *evaluation, _ *frame) val { return e.importFile(at, site, as) }}
}

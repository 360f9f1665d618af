package jsonnet

import (
	"fmt"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/internal/lang/jsonnet/percent"
)

// operation compiles operators, indexes, and the words for the objects around them.
func (c *compiler) operation(node ast.Node, s scope) expr {
	switch n := node.(type) {
	case *ast.Index:
		return c.index(n, s)
	case *ast.Slice:
		return c.slice(n, s)
	case *ast.Unary:
		return c.unary(n, s)
	case *ast.Binary:
		if n.Op == ast.BopAnd || n.Op == ast.BopOr {
			return c.logic(n, s)
		}
		return expr{code: binary(c.mark(n.Loc()), n.Op, c.compile(n.Left, s), c.compile(n.Right, s))}
	case *ast.ApplyBrace:
		return expr{code: binary(c.mark(n.Loc()), ast.BopPlus, c.compile(n.Left, s), c.compile(n.Right, s))}
	case *ast.Self:
		return c.self(n, "self", s.object, s)
	case *ast.Dollar:
		return c.self(n, "$", s.outermost, s)
	case *ast.SuperIndex:
		return c.superIndex(n, s)
	case *ast.InSuper:
		return c.inSuper(n, s)
	}
	panic(fmt.Sprintf("jsonnet: the parser gave a %T", node))
}

// subscript compiles the name in a.name, or else the index in a[index].
func (c *compiler) subscript(name *ast.Identifier, index ast.Node, s scope) expr {
	if name != nil {
		return constant(constantText(string(*name), nil))
	}
	return c.compile(index, s)
}

func (c *compiler) index(n *ast.Index, s scope) expr {
	index := c.subscript(n.Id, n.Index, s)
	name, named := index.constant.(*text)
	if named && c.isStd(n.Target, s) {
		if x, ok := c.library.member(name.flat); ok {
			return x
		}
	}
	at, target := c.mark(n.Loc()), c.compile(n.Target, s).code
	if !named {
		return expr{code: func(e *evaluation, f *frame) val { return e.index(at, target(e, f), index.code(e, f)) }}
	}
	// A missing field of a.b.c is shown at its name.
	namePos := positionOf(at)
	if end := n.LocRange.End; at != nil && n.Id != nil {
		namePos = c.source.Pos(ast.Location{Line: end.Line, Column: end.Column - len(name.flat)})
	}
	return expr{code: func(e *evaluation, f *frame) val {
		v := target(e, f)
		o, ok := v.(*object)
		if !ok {
			return e.index(at, v, name)
		}
		r, found := o.find(name.flat)
		if !found {
			panic(e.missingField(markAt(namePos), o, name.flat))
		}
		return e.field(at, o, r)
	}}
}

// isStd reports whether a node is the unchanged standard library, which is $std in desugared code.
func (c *compiler) isStd(n ast.Node, s scope) bool {
	v, ok := n.(*ast.Var)
	return ok && (v.Id == "$std" || v.Id == "std" && s.lookup(v.Id) == c.std)
}

// slice makes no thunks, since the native needs all its arguments.
func (c *compiler) slice(n *ast.Slice, s scope) expr {
	site := &callSite{at: c.mark(n.Loc()), target: constant(c.library.natives["slice"]).code}
	for _, part := range []ast.Node{n.Target, n.BeginIndex, n.EndIndex, n.Step} {
		if part == nil {
			part = &ast.LiteralNull{}
		}
		site.positional = append(site.positional, c.compile(part, s))
	}
	return expr{code: site.call}
}

func (c *compiler) unary(n *ast.Unary, s scope) expr {
	at, op, operand := c.mark(n.Loc()), n.Op, c.compile(n.Expr, s)
	if literal, ok := operand.constant.(*number); ok && op == ast.UopMinus {
		return constant(&number{-literal.is, at})
	}
	return expr{code: func(e *evaluation, f *frame) val { return unary(at, op, operand.code(e, f)) }}
}

func (c *compiler) logic(n *ast.Binary, s scope) expr {
	role := "an operand of " + n.Op.String()
	left, right := c.condition(n.Left, role, s), c.condition(n.Right, role, s)
	if n.Op == ast.BopAnd {
		return expr{code: func(e *evaluation, f *frame) val { return newBoolean(left.holds(e, f) && right.holds(e, f)) }}
	}
	return expr{code: func(e *evaluation, f *frame) val { return newBoolean(left.holds(e, f) || right.holds(e, f)) }}
}

func binary(at mark, op ast.BinaryOp, leftExpr, rightExpr expr) code {
	left, right := leftExpr.code, rightExpr.code
	switch op {
	case ast.BopPlus:
		return func(e *evaluation, f *frame) val { return e.add(at, left(e, f), right(e, f)) }
	case ast.BopManifestEqual, ast.BopManifestUnequal:
		want := op == ast.BopManifestEqual
		return func(e *evaluation, f *frame) val { return newBoolean(e.equal(at, left(e, f), right(e, f)) == want) }
	case ast.BopLess:
		return func(e *evaluation, f *frame) val { return newBoolean(e.compare(at, left(e, f), right(e, f)) < 0) }
	case ast.BopLessEq:
		return func(e *evaluation, f *frame) val { return newBoolean(e.compare(at, left(e, f), right(e, f)) <= 0) }
	case ast.BopGreater:
		return func(e *evaluation, f *frame) val { return newBoolean(e.compare(at, left(e, f), right(e, f)) > 0) }
	case ast.BopGreaterEq:
		return func(e *evaluation, f *frame) val { return newBoolean(e.compare(at, left(e, f), right(e, f)) >= 0) }
	case ast.BopIn:
		return func(e *evaluation, f *frame) val { return in(at, left(e, f), right(e, f)) }
	case ast.BopPercent:
		if literal, ok := leftExpr.constant.(*text); ok {
			if parsed, err := percent.Parse(literal.flat); err == nil && !parsed.Starred {
				return func(e *evaluation, f *frame) val { return e.fill(at, parsed, right(e, f)) }
			}
		}
		return func(e *evaluation, f *frame) val { return e.mod(at, left(e, f), right(e, f)) }
	}
	return func(e *evaluation, f *frame) val { return e.arithmetic(at, op, left(e, f), right(e, f)) }
}

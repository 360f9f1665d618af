package jsonnet

import (
	"slices"

	"github.com/google/go-jsonnet/ast"
)

// A declaredField is a field of a literal, whose name may still have to be computed.
type declaredField struct {
	name expr
	at   mark
	*field
}

func (c *compiler) object(at mark, fields ast.ObjectFields, s scope) expr {
	t, declared := c.objectBody(fields, s)
	members := fixedMembers(declared)
	if members == nil {
		return expr{code: func(e *evaluation, f *frame) val {
			members := make([]member, 0, len(declared))
			for i := range declared {
				members = declared[i].appendMember(members, declared[i].name.code(e, f), nil)
			}
			return newObject(at, computedShape(members, t), f)
		}}
	}
	varies := func(m member) bool { return m.field.constant == nil || m.field.plus }
	if len(t.asserts) == 0 && !slices.ContainsFunc(members, varies) {
		values := make([]val, len(members))
		for i := range members {
			values[i] = members[i].field.constant
		}
		return constant(plainObject(at, members, values))
	}
	shared := newShape(members, t)
	return expr{
		code:  func(_ *evaluation, f *frame) val { return newObject(at, shared, f) },
		ready: func(f *frame) val { return newObject(at, shared, f) },
	}
}

// fixedMembers returns nil unless the names are different constant strings.
func fixedMembers(declared []declaredField) []member {
	members := make([]member, 0, len(declared))
	for i := range declared {
		name, ok := declared[i].name.constant.(*text)
		if !ok {
			return nil
		}
		members = declared[i].appendMember(members, name, nil)
	}
	if sortMembers(members) != nil {
		return nil
	}
	return members
}

func (c *compiler) objectComprehension(n *ast.ObjectComp, s scope) expr {
	at := c.mark(n.Loc())
	loops, inside := c.loops(&n.Spec, s)
	t, declared := c.objectBody(n.Fields, inside)
	only := &declared[0]
	return expr{code: func(e *evaluation, f *frame) val {
		var members []member
		turns := 0
		e.iterate(loops, f, func(turn *frame, turnsLeft int) {
			if members == nil {
				members = make([]member, 0, turnsLeft)
			}
			e.checkTurns(at, loops, f, turns)
			turns++
			members = only.appendMember(members, only.name.code(e, turn), turn)
		})
		return newObject(at, computedShape(members, t), nil)
	}}
}

func (d *declaredField) appendMember(members []member, name val, turn *frame) []member {
	switch name := name.(type) {
	case *null:
		return members
	case *text:
		return append(members, member{name: name.String(), key: d.at, field: d.field, env: turn})
	}
	panic(wrongKind(d.at, "the name of a field", stringKind|nullKind, name))
}

func computedShape(members []member, t *template) *shape {
	if repeated := sortMembers(members); repeated != nil {
		panic(failf(repeated.key, "duplicate field name: %q", repeated.name))
	}
	return newShape(members, t)
}

// objectBody compiles the names of a literal outside it, and all else inside.
func (c *compiler) objectBody(fields ast.ObjectFields, outside scope) (*template, []declaredField) {
	s := c.enterObject(fields, outside)
	t, declared := s.object.template, make([]declaredField, 0, len(fields))
	for i := range fields {
		f := &fields[i]
		if f.Kind == ast.ObjectLocal {
			continue
		}
		d := declaredField{at: c.mark(&f.LocRange)}
		switch f.Kind {
		case ast.ObjectAssert:
			t.asserts = append(t.asserts, c.assertion(d.at, f.Expr2, f.Expr3, s))
			continue
		case ast.ObjectFieldID:
			d.name = constant(constantText(string(*f.Id), nil))
		default:
			d.name = c.compile(f.Expr1, outside)
		}
		d.field = &field{c.compile(definition(f.Method, f.Expr2), s), f.Hide, f.SuperSugar}
		declared = append(declared, d)
	}
	t.size = s.layout.size
	return t, declared
}

// enterObject returns the scope inside a literal, with its locals.
func (c *compiler) enterObject(fields ast.ObjectFields, s scope) scope {
	s = s.withFrame()
	s.object = &objectScope{s.layout, &template{self: unused, layer: unused}}
	if s.outermost == nil {
		s.outermost = s.object
	}
	var initials []*expr
	for i := range fields {
		if fields[i].Kind == ast.ObjectLocal {
			local := s.declareLocal(*fields[i].Id)
			local.keep() // at once, since the library's fields are compiled concurrently
			initials = append(initials, local.initial)
		}
	}
	for i := range fields {
		if f := &fields[i]; f.Kind == ast.ObjectLocal {
			*initials[0], initials = c.compile(definition(f.Method, f.Expr2), s), initials[1:]
		}
	}
	return s
}

// self compiles self or $, which stand for the object of a literal around them.
func (c *compiler) self(n ast.Node, word string, o *objectScope, s scope) expr {
	if o == nil {
		panic(failf(c.mark(n.Loc()), "%s can be used only inside an object", word))
	}
	hops, slot := s.hopsTo(o.layout), o.slotOf(&o.template.self)
	return expr{
		code:  func(_ *evaluation, f *frame) val { return f.outer(hops).slots[slot] },
		ready: func(f *frame) val { return f.outer(hops).slots[slot] },
	}
}

// super returns code that finds self, and the number of its layers that are super.
func (c *compiler) super(n ast.Node, s scope) func(f *frame) (*object, int) {
	self := c.self(n, "super", s.object, s).ready
	hops, slot := s.hopsTo(s.object.layout), s.object.slotOf(&s.object.template.layer)
	return func(f *frame) (*object, int) {
		return self(f).(*object), int(f.outer(hops).slots[slot].(*number).is)
	}
}

func (c *compiler) superIndex(n *ast.SuperIndex, s scope) expr {
	at, super, index := c.mark(n.Loc()), c.super(n, s), c.subscript(n.Id, n.Index, s).code
	return expr{code: func(e *evaluation, f *frame) val {
		name := fieldName(at, index(e, f))
		self, below := super(f)
		r, found := self.findBelow(below, name)
		if !found && below == 0 {
			panic(failf(at, "super has no field %q, since this object was not added to another", name))
		} else if !found {
			panic(failf(at, "super has no field %q", name))
		}
		return e.field(at, self, r)
	}}
}

func (c *compiler) inSuper(n *ast.InSuper, s scope) expr {
	at, super, index := c.mark(n.Loc()), c.super(n, s), c.compile(n.Index, s).code
	return expr{code: func(e *evaluation, f *frame) val {
		name := fieldName(at, index(e, f))
		self, below := super(f)
		_, found := self.findBelow(below, name)
		return newBoolean(found)
	}}
}

// resugar returns the fields of an object in the standard library as the parser would give them.
func resugar(n *ast.DesugaredObject) ast.ObjectFields {
	var fields ast.ObjectFields
	for _, local := range n.Locals {
		fields = append(fields, ast.ObjectField{Kind: ast.ObjectLocal, Id: &local.Variable, Expr2: local.Body})
	}
	for _, assert := range n.Asserts {
		fields = append(fields, ast.ObjectField{Kind: ast.ObjectAssert, Expr2: assert})
	}
	for _, f := range n.Fields {
		fields = append(fields, ast.ObjectField{Kind: ast.ObjectFieldExpr, Expr1: f.Name, Expr2: f.Body, Hide: f.Hide, SuperSugar: f.PlusSuper})
	}
	return fields
}

package jsonnet

import "github.com/google/go-jsonnet/ast"

func (c *compiler) array(n *ast.Array, s scope) expr {
	at, items, fixed := c.mark(n.Loc()), make([]expr, len(n.Elements)), true
	for i, element := range n.Elements {
		items[i] = c.lazy(element.Expr, s)
		fixed = fixed && items[i].constant != nil
	}
	build := func(_ *evaluation, f *frame) val {
		built := &array{make([]val, len(items)), at}
		for i := range items {
			built.items[i] = items[i].delay(f)
		}
		return built
	}
	if fixed {
		return constant(build(nil, nil))
	}
	return expr{code: build}
}

func (c *compiler) arrayComprehension(n *ast.ArrayComp, s scope) expr {
	at := c.mark(n.Loc())
	loops, inside := c.loops(&n.Spec, s)
	item := c.lazy(n.Body, inside)
	return expr{code: func(e *evaluation, f *frame) val {
		var items []val
		e.iterate(loops, f, func(turn *frame, turnsLeft int) {
			if items == nil {
				items = make([]val, 0, turnsLeft)
			}
			e.checkTurns(at, loops, f, len(items))
			items = append(items, item.delay(turn))
		})
		return &array{items, at}
	}}
}

// A loop is one for of a comprehension, with the conditions that follow it.
type loop struct {
	at         mark
	source     code
	layout     *layout
	conditions []*condition
}

// loops returns the loops from the outermost on, and the scope inside the last.
func (c *compiler) loops(spec *ast.ForSpec, s scope) ([]loop, scope) {
	var outer []loop
	if spec.Outer != nil {
		outer, s = c.loops(spec.Outer, s)
	}
	l := loop{at: c.mark(spec.Expr.Loc()), source: c.compile(spec.Expr, s).code}
	s = s.withFrame()
	s.declare(spec.VarName)
	l.layout = s.layout
	for _, clause := range spec.Conditions {
		l.conditions = append(l.conditions, c.condition(clause.Expr, "a condition", s))
	}
	return append(outer, l), s
}

// iterate visits the frame of each turn that passes the conditions. It also tells how many the last loop has left.
func (e *evaluation) iterate(loops []loop, f *frame, visit func(turn *frame, turnsLeft int)) {
	l := &loops[0]
	source := l.source(e, f)
	over, ok := source.(*array)
	if !ok {
		panic(wrongKind(l.at, "what a comprehension iterates over", arrayKind, source))
	}
	for i, item := range over.items {
		e.poll()
		e.work += stepWork
		turn := newFrame(f, l.layout.size)
		turn.slots[0] = item
		switch {
		case !l.admits(e, turn):
		case len(loops) == 1:
			visit(turn, len(over.items)-i)
		default:
			e.enter(nil)
			e.iterate(loops[1:], turn, visit)
			e.leave()
		}
	}
}

// checkTurns refuses a comprehension with too many turns before their results fill the memory.
// It counts them once, when it has been told of countedFrom.
func (e *evaluation) checkTurns(at mark, loops []loop, f *frame, done int) {
	const countedFrom = 200_000
	if done != countedFrom || len(loops) == 1 {
		return
	}
	turns := 0
	e.iterate(loops, f, func(*frame, int) {
		turns++
		checkItems(at, turns)
	})
}

func (l *loop) admits(e *evaluation, turn *frame) bool {
	for _, c := range l.conditions {
		if !c.holds(e, turn) {
			return false
		}
	}
	return true
}

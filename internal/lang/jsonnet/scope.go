package jsonnet

import "github.com/google/go-jsonnet/ast"

// A frame holds the variables of a file, a call, a layer of an object or a turn of a comprehension.
//
// No expression runs twice in one frame. So a local needs no frame of its own, only a slot,
// and that stays empty until the local is first read.
type frame struct {
	up    *frame
	slots []val
}

// newFrame allocates a small frame and its slots together.
func newFrame(up *frame, size int) *frame {
	switch {
	case size <= 1:
		both := new(frameWith[[1]val])
		return both.start(up, both.storage[:size])
	case size <= 2:
		both := new(frameWith[[2]val])
		return both.start(up, both.storage[:size])
	case size <= 4:
		both := new(frameWith[[4]val])
		return both.start(up, both.storage[:size])
	}
	return &frame{up, make([]val, size)}
}

type frameWith[Storage any] struct {
	frame
	storage Storage
}

func (f *frame) start(up *frame, slots []val) *frame {
	f.up, f.slots = up, slots
	return f
}

func (f *frame) outer(hops int) *frame {
	for range hops {
		f = f.up
	}
	return f
}

// A layout is what the compiler knows of a frame.
type layout struct {
	depth, size int
	variables   *binding // the last one
}

func (l *layout) addSlot() int {
	l.size++
	return l.size - 1
}

// A binding is a variable, and a link in the list of those that are in scope.
type binding struct {
	name     ast.Identifier
	layout   *layout
	slot     int
	initial  *expr // computes the value when the slot is empty
	isLocal  bool  // no argument can take the place of initial
	previous *binding
	sibling  *binding // the one before it in its frame

	outlivesCall bool       // it may be read after the code of its frame has returned
	reads        []*binding // what initial reads, which must live as long
}

func (b *binding) keep() {
	if !b.outlivesCall {
		b.outlivesCall = true
		for _, read := range b.reads {
			read.keep()
		}
	}
}

// An objectScope is an object literal that is being compiled.
type objectScope struct {
	layout   *layout
	template *template
}

// slotOf returns the slot of self or of the layer's index, which it adds on first use.
func (o *objectScope) slotOf(slot *int) int {
	if *slot == unused {
		*slot = o.layout.addSlot()
	}
	return *slot
}

// A scope is what an expression can see.
type scope struct {
	layout            *layout
	variables         *binding
	object, outermost *objectScope
	defining          *binding // the variable whose initial this is part of
	delayed           bool     // it is part of what may become a thunk
	nesting           int      // the expressions around this one in its frame
	tail              bool     // its value is that of a function
}

func (s scope) withFrame() scope {
	s.layout, s.nesting, s.defining, s.delayed = &layout{depth: s.layout.depth + 1}, 0, nil, false
	return s
}

func (s scope) inThunk() scope {
	s.delayed = true
	return s
}

func (s scope) inInitialOf(b *binding) scope {
	s.defining = b
	return s
}

// noteRead finds out which variables a finished call still needs; see release.
func (s scope) noteRead(b *binding) {
	switch {
	case b.outlivesCall:
	case s.delayed || b.layout != s.layout || s.defining != nil && s.defining.outlivesCall:
		b.keep()
	case s.defining != nil:
		s.defining.reads = append(s.defining.reads, b)
	}
}

// declare adds a variable, and returns it too.
func (s *scope) declare(name ast.Identifier) *binding {
	s.variables = &binding{name: name, layout: s.layout, slot: s.layout.addSlot(), previous: s.variables, sibling: s.layout.variables}
	s.layout.variables = s.variables
	return s.variables
}

// declareLocal adds a variable whose code is filled in later, since it may read itself.
func (s *scope) declareLocal(name ast.Identifier) *binding {
	b := s.declare(name)
	b.initial, b.isLocal = new(expr), true
	return b
}

func (s scope) lookup(name ast.Identifier) *binding {
	b := s.variables
	for b != nil && b.name != name {
		b = b.previous
	}
	return b
}

func (s scope) hopsTo(l *layout) int { return s.layout.depth - l.depth }

func (s scope) names() []string {
	var names []string
	for b := s.variables; b != nil; b = b.previous {
		names = append(names, string(b.name))
	}
	return names
}

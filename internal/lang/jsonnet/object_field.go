package jsonnet

import "slices"

// field returns the value of a member, which it computes on the first read.
func (e *evaluation) field(at mark, o *object, r ref) val {
	if o.asserts {
		e.checkAssertions(at, o)
	}
	l := &o.layers()[r.layer]
	m := &l.shape.members[r.index]
	if l.shape.template != nil && m.field.constant != nil && !m.field.plus {
		return m.field.constant
	}
	cell := o.cell(r)
	switch {
	case *cell != nil:
		return e.force(at, cell)
	case m.datum != nil:
		*cell = convert(m.datum)
	case m.field.plus:
		e.accumulate(at, o, r)
	default:
		*cell = e.run(at, m.field.code, o.frameOf(r))
	}
	return *cell
}

// lazyField is field for a value that may never be read.
func lazyField(o *object, r ref) val {
	return later(func(e *evaluation) val { return e.field(nil, o, r) })
}

// cell returns the slot for the value of a member.
func (o *object) cell(r ref) *val {
	l := o.opened(int(r.layer))
	return &l.slots[len(l.slots)-len(l.shape.members)+int(r.index)]
}

// opened returns a layer that has its slots.
func (o *object) opened(i int) *layer {
	l := &o.layers()[i]
	if t := l.shape.template; l.slots == nil && t != nil {
		l.slots = make([]val, t.size+len(l.shape.members))
		t.bind(&l.frame, o, i)
	}
	return l
}

func (t *template) bind(f *frame, self *object, layer int) {
	if t.self != unused {
		f.slots[t.self] = self
	}
	if t.layer != unused {
		f.slots[t.layer] = newInt(layer)
	}
}

// frameOf returns the frame for the code of a member. In a comprehension each has its own, as its locals differ.
func (o *object) frameOf(r ref) *frame {
	l := o.opened(int(r.layer))
	turn := l.shape.members[r.index].env
	if turn == nil {
		return &l.frame
	}
	f := newFrame(turn, l.shape.template.size)
	l.shape.template.bind(f, o, int(r.layer))
	return f
}

// accumulate computes a field with +: and those below it, in a loop, since a fold can stack thousands.
func (e *evaluation) accumulate(at mark, o *object, top ref) {
	name := o.member(top).name
	pending := append(make([]ref, 0, 8), top)
	var total val
	for total == nil {
		r, found := o.findBelow(int(pending[len(pending)-1].layer), name)
		if !found {
			break
		}
		if f := o.member(r).field; f != nil && f.plus && *o.cell(r) == nil {
			pending = append(pending, r)
		} else {
			total = e.field(at, o, r)
		}
	}
	e.enter(at)
	for _, r := range slices.Backward(pending) {
		m := o.member(r)
		v := m.field.code(e, o.frameOf(r))
		if total != nil {
			v = e.add(m.key, total, v)
		}
		*o.cell(r), total = v, v
	}
	e.leave()
}

// checkAssertions runs them once. They may read their own object, which then counts as checked.
func (e *evaluation) checkAssertions(at mark, o *object) {
	if !o.asserts || o.checked {
		return
	}
	o.checked = true
	for i, l := range slices.Backward(o.layers()) {
		if l.shape.template == nil {
			continue
		}
		for _, assert := range l.shape.template.asserts {
			e.run(at, assert, &o.opened(i).frame)
		}
	}
}

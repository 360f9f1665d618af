package tree

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// An Operand is what evaluating gives: a scalar, a live list or mapping, or a plain one, which has no place.
type Operand struct {
	Value value.Value // unless it is live
	Live  *Node
	parts []Operand // the members of a plain list or mapping that has a live one somewhere inside
}

func text(s string) Operand { return Operand{Value: value.NewString(s)} }

func boolean(b bool) Operand { return Operand{Value: value.NewBool(b)} }

// Kind returns the type of o.
func (o Operand) Kind() value.Kind {
	if o.Live != nil {
		return o.Live.Kind()
	}
	return o.Value.Kind()
}

func (o Operand) isContainer() bool { return o.Kind() == value.List || o.Kind() == value.Map }

func (o Operand) holdsLive() bool { return o.Live != nil || o.parts != nil }

func (o Operand) isTrue() bool {
	return model.IsTrue(o.Value) || o.Live != nil && o.Live.Len() > 0
}

// Part returns the key, if it is a mapping, and the value of the i-th member of a plain operand.
func (o Operand) Part(i int) (*value.Value, Operand) {
	key, member := Literal(o.Value).at(i)
	if o.parts != nil {
		return key, o.parts[i]
	}
	return key, Operand{Value: member.value}
}

// PlainList returns a list that has no place.
func PlainList(items []Operand) Operand {
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i] = item.Value
	}
	return withParts(value.NewList(values...), items)
}

// PlainMap returns a mapping that has no place. Of two equal keys the later gives the value.
func PlainMap(keys []value.Value, members []Operand) Operand {
	var m mapping
	for i, key := range keys {
		m.set(key, members[i])
	}
	return m.operand()
}

func withParts(container value.Value, parts []Operand) Operand {
	if !slices.ContainsFunc(parts, Operand.holdsLive) {
		parts = nil
	}
	return Operand{Value: container, parts: parts}
}

// A mapping builds a plain one.
type mapping struct {
	entries []value.Entry
	parts   []Operand
	byKey   map[string]int
}

func (m *mapping) set(key value.Value, member Operand) {
	id := pyfmt.Repr(key)
	i, known := m.byKey[id]
	if !known {
		if m.byKey == nil {
			m.byKey = map[string]int{}
		}
		i, m.byKey[id] = len(m.entries), len(m.entries)
		m.entries, m.parts = append(m.entries, value.Entry{Key: key}), append(m.parts, Operand{})
	}
	m.entries[i].Value, m.parts[i] = member.Value, member
}

func (m *mapping) operand() Operand { return withParts(value.NewMap(m.entries...), m.parts) }

// rebuild returns the list or mapping o with change applied to each member.
func rebuild(o Operand, change func(member Operand) (Term, error)) (Term, error) {
	b := newBuilder(o.Kind(), o.Value.Len())
	for i := range o.Value.Len() {
		key, member := o.Part(i)
		t, err := change(member)
		if err != nil {
			return Term{}, err
		}
		b.add(key, t)
	}
	return b.term(o.Value), nil
}

// asWritten returns o with what is live in it as that is stored now.
func asWritten(o Operand) value.Value {
	switch {
	case o.Live != nil:
		return o.Live.Stored()
	case o.parts == nil:
		return o.Value
	}
	t, _ := rebuild(o, func(member Operand) (Term, error) { return Literal(asWritten(member)), nil })
	return t.value
}

// print is Python's str(). A live value prints what it holds at this moment.
func (r *Resolver) print(at *Node, o Operand) (string, error) {
	if !o.isContainer() {
		return pyfmt.Str(o.Value), nil
	}
	r.volatile++
	v := asWritten(o)
	if err := r.work(at, model.Measure(&v).Values); err != nil {
		return "", err
	}
	// The text is held twice: here, and in the string that it becomes a part of.
	printed, fits := pyfmt.ReprWithin(v, (codec.MaxTextBytes-r.builtText)/2)
	if !fits {
		return "", r.refuse(at, model.TooMuchText)
	}
	return printed, r.spendText(at, len(printed))
}

// toTerm returns a copy of o to store, which is an expression again wherever it has ${. What has no position gets that of at.
func (r *Resolver) toTerm(at *Node, o Operand) (Term, error) {
	if o.Live != nil {
		return o.Live.Snapshot(), nil
	}
	if o.Value.Pos().File == "" {
		o.Value = o.Value.WithPosOf(at.value)
	}
	if !o.isContainer() {
		t, err := parse(o.Value)
		if err != nil {
			// The text is not shown, since it may come from a variable.
			return Term{}, r.fault(at, "text with ${ in the result of %s is an expression again, and %w", at.name(), err).WithHint(err.Hint)
		}
		return t, nil
	}
	if err := r.enter(at); err != nil {
		return Term{}, err
	}
	defer r.leave()
	if err := r.work(at, o.Value.Len()); err != nil {
		return Term{}, err
	}
	return rebuild(o, func(member Operand) (Term, error) { return r.toTerm(at, member) })
}

// detach returns a loose copy of the list or mapping o below parent, which may be nil.
func (r *Resolver) detach(at *Node, o Operand, parent *Node) (*Node, error) {
	t, err := r.toTerm(at, o)
	return looseNode(parent, t), err
}

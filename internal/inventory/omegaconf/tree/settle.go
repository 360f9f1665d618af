package tree

import (
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/value"
)

// The resolver escape leaves these around its text, so that no evaluation sees a ${ there.
const (
	literalMark  = "__KAPITAN_LITERAL_"
	literalStart = literalMark + "_"
	literalEnd   = literalMark + "END__"
)

// Resolve evaluates the merged tree. The result is valid only if Err returns nil.
func (r *Resolver) Resolve() value.Value {
	if r.settleTwice(); r.Err() != nil {
		return value.Value{}
	}
	parameters, err := r.final(r.root)
	if err != nil {
		r.keep(err)
	}
	return parameters
}

func (r *Resolver) settleTwice() {
	if r.settle(r.root) == nil {
		_ = r.settle(r.root) // what it returns is in fatal
	}
}

// final gives the value that n has in the target's document.
func (r *Resolver) final(n *Node) (value.Value, error) {
	v, err := r.finishNode(n)
	if err != nil {
		return v, err
	}
	if exceeded := model.Measure(&v).Exceeds(); exceeded != model.WithinLimits {
		return v, r.refuse(r.largest(n), exceeded)
	}
	return unmark(v), nil
}

// largest returns the member of n that holds the most, to blame for a size that none has reached alone.
func (r *Resolver) largest(n *Node) *Node {
	blamed, most := n, 0
	for i := range n.Len() {
		_, t := n.termAt(i)
		if size := model.Measure(&t.value); size.Values+size.Text > most {
			blamed, most = r.member(n, i), size.Values+size.Text
		}
	}
	return blamed
}

// isFinal reports whether the i-th member of n is known to hold no expression.
func (n *Node) isFinal(i int) bool {
	if n.has(i) {
		return !n.members[i].changed && n.members[i].code == nil
	}
	return n.memberCode(i) == nil
}

// settle replaces each expression in a list or mapping by a copy of what it gives. A key that is added meanwhile is not visited.
func (r *Resolver) settle(n *Node) error {
	if !n.changed && n.code == nil {
		return nil
	}
	if err := r.enter(n); err != nil {
		return err
	}
	defer r.leave()
	for i, count := 0, n.Len(); i < min(count, n.Len()); i++ {
		if n.isFinal(i) {
			continue
		}
		var err error
		if member := r.member(n, i); member.isContainer() {
			err = r.settle(member)
		} else if member.isExpression() {
			err = r.settleValue(member)
		}
		if err != nil && !r.keep(err) {
			return err
		}
	}
	n.Snapshot() // it tells the next walk which parts are final
	return nil
}

func (r *Resolver) settleValue(n *Node) error {
	if n.entering {
		return r.cycle(n)
	}
	o, err := r.readTraced(n)
	switch {
	case errors.Is(err, errUnset):
		o, err = text(model.Unset), nil
	case err == nil && o.Live != nil:
		err = r.within(n, func() error { return r.settle(o.Live) })
	}
	if err == nil {
		err = r.store(n, o)
	}
	if err != nil {
		r.giveUp(n, err)
	}
	return err
}

// within does work on the list or mapping that the expression n gave.
func (r *Resolver) within(n *Node, work func() error) error {
	n.entering, r.stack = true, append(r.stack, n)
	err := work()
	n.entering, r.stack = false, r.stack[:len(r.stack)-1]
	return err
}

// store puts a copy of o in place of the expression n.
func (r *Resolver) store(n *Node, o Operand) error {
	t, err := r.toTerm(n, o)
	if err == nil {
		err = r.admit(n, t.value)
	}
	if err == nil {
		n.set(t.withHistory(n.history()))
	}
	return err
}

// finishNode reads n and all that it holds a last time, and stores nothing.
func (r *Resolver) finishNode(n *Node) (v value.Value, err error) {
	if n.isContainer() {
		return r.finishContainer(n)
	}
	if n.entering {
		return v, r.cycle(n)
	}
	o, err := r.readTraced(n)
	if err != nil || !o.holdsLive() {
		return placed(o.Value, n), err
	}
	err = r.within(n, func() (err error) {
		v, err = r.finish(o)
		return err
	})
	if err == nil {
		err = r.work(n, model.Measure(&v).Values)
	}
	return v.WithPosOf(n.value), err
}

// placed gives v the position of n, unless it has its own.
func placed(v value.Value, n *Node) value.Value {
	if v.Pos().File == "" {
		return model.Placed(v, &n.value)
	}
	return v
}

func (r *Resolver) finish(o Operand) (value.Value, error) {
	switch {
	case o.Live != nil:
		return r.finishContainer(o.Live)
	case o.parts == nil:
		return o.Value, nil
	}
	t, err := rebuild(o, func(member Operand) (Term, error) {
		v, err := r.finish(member)
		return Literal(v), err
	})
	return t.value, err
}

func (r *Resolver) finishContainer(n *Node) (value.Value, error) {
	if !n.changed && n.code == nil {
		return n.value, nil
	}
	if err := r.enter(n); err != nil {
		return value.Value{}, err
	}
	defer r.leave()
	b := newBuilder(n.Kind(), n.Len())
	for i := 0; i < min(b.length, n.Len()); i++ {
		if n.isFinal(i) {
			b.add(n.termAt(i))
			continue
		}
		member := r.member(n, i)
		v, err := r.finishNode(member)
		if err != nil {
			return v, err
		}
		b.add(member.key, Literal(v))
	}
	return b.term(n.value).value, r.work(n, b.length)
}

// unmark turns the marks of escape into ${ and } in every string value.
func unmark(v value.Value) value.Value {
	if !hasMarks(&v) {
		return v
	}
	if v.Kind() == value.String {
		return value.NewString(strings.ReplaceAll(strings.ReplaceAll(v.Text(), literalStart, "${"), literalEnd, "}")).WithPosOf(v)
	}
	t, _ := rebuild(Operand{Value: v}, func(member Operand) (Term, error) { return Literal(unmark(member.Value)), nil })
	return t.value
}

func hasMarks(v *value.Value) bool {
	items, entries := v.Items(), v.Entries()
	for i := range items {
		if hasMarks(&items[i]) {
			return true
		}
	}
	for i := range entries {
		if hasMarks(&entries[i].Value) {
			return true
		}
	}
	return v.Kind() == value.String && strings.Contains(v.Text(), literalMark)
}

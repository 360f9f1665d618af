package tree

import (
	"fmt"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A listRule says what merging does with two lists.
type listRule uint8

const (
	appendNew listRule = iota
	appendAll
	replaceAll
)

// Merge merges the parameters of a class or a file into the tree. A null Term changes nothing.
func (r *Resolver) Merge(next Term) {
	_ = r.mergeMaps(r.root, next, appendNew) // what it returns is in fatal
}

// merge takes two lists or two mappings.
func (r *Resolver) merge(into *Node, next Term, lists listRule) error {
	if into.value.Pos().File == "" {
		into.value = into.value.WithPosOf(next.value)
		into.expand()
		into.touch()
	}
	switch {
	case into.Kind() == value.Map:
		return r.mergeMaps(into, next, lists)
	case lists == appendNew:
		return r.appendNew(into, next)
	case lists == appendAll:
		b := newBuilder(value.List, into.Len()+next.value.Len())
		for i := range into.Len() {
			b.add(into.termAt(i))
		}
		for i := range next.value.Len() {
			b.add(next.at(i))
		}
		next = b.term(into.value)
	}
	into.set(next.withHistory(into.history()))
	r.epoch++
	return r.work(into, next.value.Len())
}

func (r *Resolver) mergeMaps(into *Node, next Term, lists listRule) error {
	if err := r.work(into, next.value.Len()); err != nil {
		return err
	}
	for i := range next.value.Len() {
		key, t := next.at(i)
		if j := into.findKey(*key); j < 0 {
			r.put(into, j, key, t)
		} else if err := r.mergeKey(into, j, key, t, lists); err != nil && !r.keep(err) {
			return err
		}
	}
	return nil
}

// mergeKey merges next onto the i-th key of a mapping.
func (r *Resolver) mergeKey(into *Node, i int, key *value.Value, next Term, lists listRule) error {
	old := r.member(into, i)
	if err := r.materialize(old); err != nil {
		return err
	}
	switch {
	case next.isUnset():
		r.recordMerge(old, old, key, next, model.Ignored)
	case !old.isContainer() || !model.IsContainer(next.value):
		r.recordMerge(r.put(into, i, key, next), old, key, next, model.Overridden)
	case old.Kind() != next.value.Kind():
		return conflict(old, key, next)
	default:
		r.recordMerge(old, old, key, next, model.Merged)
		return r.merge(old, next, lists)
	}
	return nil
}

// materialize replaces an expression that gives a live list or mapping by an unsettled copy of that, as it is so far.
func (r *Resolver) materialize(n *Node) error {
	if !n.isExpression() {
		return nil
	}
	var o Operand
	var ok bool
	references := r.trace(n, func() { o, ok = r.attempt(n) })
	if !ok || o.Live == nil {
		return r.fatal
	}
	n.addReferences(references)
	r.epoch++
	return r.store(n, o)
}

func conflict(old *Node, key *value.Value, next Term) error {
	have := model.Article(old.Kind())
	problem := diag.Errorf(placeOf(key, next.value), "%s is %s here, which cannot be merged onto %s", old.name(), model.Article(next.value.Kind()), have).
		WithHint(fmt.Sprintf("make this %s too, or set the key to null in a class between the two", have))
	if earlier := placeOf(old.key, old.value); earlier.File != "" {
		return problem.WithDetail(fmt.Sprintf("%s: it is %s there", earlier, have))
	}
	return problem
}

// appendNew appends each item of next unless the list has an equal one.
func (r *Resolver) appendNew(list *Node, next Term) error {
	var fixed model.Set
	var open []*Node // the items that hold expressions, which can be compared only by reading those
	holdsExpressions := func(t Term) bool { return t.code != nil && model.IsContainer(t.value) }
	for i := range list.Len() {
		if _, item := list.termAt(i); holdsExpressions(item) {
			open = append(open, r.member(list, i))
		} else {
			fixed.Add(item.value)
		}
	}
	for i := range next.value.Len() {
		_, item := next.at(i)
		isOpen := holdsExpressions(item)
		if !isOpen && fixed.Has(item.value) || r.isAmong(list, item, open, isOpen) {
			continue
		}
		if added := r.put(list, -1, nil, item); isOpen {
			open = append(open, added)
		} else {
			fixed.Add(item.value)
		}
	}
	return r.work(list, next.value.Len())
}

// isAmong compares item, as if it were in place, with the open items of list, or with all.
func (r *Resolver) isAmong(list *Node, item Term, open []*Node, withAll bool) bool {
	if !model.IsContainer(item.value) {
		return false
	}
	candidate := r.newNode(list, list.Len(), nil, item)
	candidate.loose = true
	isEqual := func(other *Node) bool { return other.isContainer() && r.equalContainers(other, candidate) }
	if !withAll {
		return slices.ContainsFunc(open, isEqual)
	}
	for i := range list.Len() {
		if isEqual(r.member(list, i)) {
			return true
		}
	}
	return false
}

// equal is Python's ==. It reads the expressions inside what is live.
func (r *Resolver) equal(at *Node, a, b Operand) bool {
	if !a.holdsLive() && !b.holdsLive() || !a.isContainer() || !b.isContainer() {
		return a.isContainer() == b.isContainer() && model.Equal(a.Value, b.Value)
	}
	nodes := [2]*Node{a.Live, b.Live}
	for i, o := range [2]Operand{a, b} {
		var err error
		if o.Live == nil {
			if nodes[i], err = r.detach(at, o, nil); err != nil {
				return false
			}
		}
	}
	return r.equalContainers(nodes[0], nodes[1])
}

func (r *Resolver) equalContainers(a, b *Node) bool {
	if a == b || a.Kind() != b.Kind() || a.Len() != b.Len() || r.enter(a) != nil {
		return a == b
	}
	defer r.leave()
	for i := 0; i < min(a.Len(), b.Len()); i++ {
		j := i
		if a.Kind() == value.Map {
			j = b.findKey(*a.keyAt(i))
		}
		if j < 0 || !r.equalMembers(r.member(a, i), r.member(b, j)) {
			return false
		}
	}
	return true
}

// equalMembers takes two expressions for equal by their text if either cannot be read yet.
func (r *Resolver) equalMembers(a, b *Node) bool {
	x, readX := r.attempt(a)
	y, readY := r.attempt(b)
	if !readX || !readY {
		return a.value.Text() == b.value.Text()
	}
	return r.equal(a, x, y)
}

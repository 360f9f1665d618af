package jsonnet

import (
	"cmp"
	"slices"
	"strings"
)

// equal stops at the first difference. It has no shortcut for one and the same value, whose parts may fail.
func (e *evaluation) equal(at mark, left, right val) bool {
	return e.equalPart(at, new(extent), left, right)
}

func (e *evaluation) equalPart(at mark, x *extent, left, right val) bool {
	e.work += compareWork
	switch l := left.(type) {
	case *text:
		r, ok := right.(*text)
		return ok && l.size() == r.size() && l.String() == r.String()
	case *number:
		r, ok := right.(*number)
		return ok && l.is == r.is
	case *boolean:
		r, ok := right.(*boolean)
		return ok && l.is == r.is
	case *array:
		r, ok := right.(*array)
		return ok && len(l.items) == len(r.items) && e.equalItems(at, x, l.items, r.items)
	case *object:
		r, ok := right.(*object)
		return ok && e.equalObjects(at, x, l, r)
	case *function:
		if right.kind() == functionKind {
			panic(failf(at, "functions cannot be compared"))
		}
	}
	return left.kind() == right.kind()
}

func (e *evaluation) equalItems(at mark, x *extent, left, right []val) bool {
	e.enter(at)
	same := true
	for i := 0; same && i < len(left); i++ {
		x.descend()
		same = e.equalPart(at, x, e.force(nil, &left[i]), e.force(nil, &right[i]))
		x.ascend()
	}
	e.leave()
	return same
}

func (e *evaluation) equalObjects(at mark, x *extent, left, right *object) bool {
	if !slices.EqualFunc(left.visible(), right.visible(), func(l, r ref) bool { return left.member(l).name == right.member(r).name }) {
		return false
	}
	e.enter(at)
	same := slices.EqualFunc(left.visible(), right.visible(), func(l, r ref) bool {
		x.descend()
		x.countField(left, l, left.member(l).field)
		x.countField(right, r, right.member(r).field)
		equal := e.equalPart(at, x, e.field(nil, left, l), e.field(nil, right, r))
		x.ascend()
		return equal
	})
	e.leave()
	return same
}

// compare orders numbers, strings or arrays. UTF-8 sorts as its code points do.
func (e *evaluation) compare(at mark, left, right val) int {
	return e.comparePart(at, new(extent), left, right)
}

func (e *evaluation) comparePart(at mark, x *extent, left, right val) int {
	e.work += compareWork
	switch l := left.(type) {
	case *number:
		if r, ok := right.(*number); ok {
			return cmp.Compare(l.is, r.is)
		}
	case *text:
		if r, ok := right.(*text); ok {
			return strings.Compare(l.String(), r.String())
		}
	case *array:
		if r, ok := right.(*array); ok {
			return e.compareItems(at, x, l.items, r.items)
		}
	}
	panic(failf(at, "%s and %s cannot be ordered", left.kind().withArticle(), right.kind().withArticle()))
}

func (e *evaluation) compareItems(at mark, x *extent, left, right []val) int {
	e.enter(at)
	order := 0
	for i := 0; order == 0 && i < min(len(left), len(right)); i++ {
		x.descend()
		order = e.comparePart(at, x, e.force(nil, &left[i]), e.force(nil, &right[i]))
		x.ascend()
	}
	e.leave()
	return cmp.Or(order, len(left)-len(right))
}

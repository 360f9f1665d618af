package py

import (
	"slices"
	"sort"

	"github.com/purser-dev/purser/pkg/value"
)

// A List is a list.
type List struct {
	items  []Value
	source *value.Value // its items are converted on first use
}

// NewList returns a list that owns items.
func NewList(items ...Value) *List {
	CheckItems(len(items))
	return &List{items: items}
}

// Type implements Value.
func (*List) Type() string { return "list" }

// Len returns the number of items.
func (l *List) Len() int { return len(l.Items()) }

// Items returns the list's own slice.
func (l *List) Items() []Value {
	if l.source != nil {
		l.items = make([]Value, l.source.Len())
		for i, item := range l.source.Items() {
			l.items[i] = From(item)
		}
		l.source = nil
	}
	return l.items
}

// Append adds items at the end.
func (l *List) Append(items ...Value) {
	CheckItems(l.Len() + len(items))
	l.items = append(l.items, items...)
}

// Attr implements Object.
func (l *List) Attr(name string) Value {
	change := func(do func(Args)) Value {
		return &Func{name, func(a Args) Value {
			l.Items()
			do(a)
			return None{}
		}}
	}
	switch name {
	case "append":
		return change(func(a Args) { l.Append(a.Unnamed(1, "item")[0]) })
	case "extend":
		return change(func(a Args) { l.Append(Items(a.Unnamed(1, "items")[0])...) })
	case "insert":
		return change(l.insert)
	case "remove":
		return change(func(a Args) {
			i := position(l.items, a.Unnamed(1, "item")[0], 0, len(l.items))
			l.items = slices.Delete(l.items, i, i+1)
		})
	case "clear":
		return change(func(a Args) { a.None(); l.items = nil })
	case "reverse":
		return change(func(a Args) { a.None(); slices.Reverse(l.items) })
	case "sort":
		return change(l.sort)
	case "pop":
		return &Func{name, l.pop}
	case "copy":
		return &Func{name, getter(func() Value { return NewList(Items(l)...) })}
	}
	return searchMethod(l, name)
}

func (l *List) insert(a Args) {
	p := a.Unnamed(2, "index", "item")
	CheckItems(len(l.items) + 1)
	l.items = slices.Insert(l.items, clamp(Index(p[0]), len(l.items)), p[1])
}

func (l *List) pop(a Args) Value {
	i, ok := inRange(IntOr(a.Unnamed(0, "index")[0], -1), l.Len())
	if !ok {
		panic(Errorf("pop: there is no such item in a list of %d", len(l.items)))
	}
	item := l.items[i]
	l.items = slices.Delete(l.items, i, i+1)
	return item
}

func (l *List) sort(a Args) {
	if len(a.Positional) > 0 {
		panic(Errorf("sort takes only named arguments"))
	}
	p := a.Bind(0, "key", "reverse")
	l.items = Sorted(Items(l), Truth(p[1]), func(item Value) Value {
		if !Given(p[0]) {
			return item
		}
		return Call(p[0], Args{Positional: []Value{item}, Untracked: a.Untracked})
	})
}

// Sorted sorts items in place by their keys, keeping the order of equal ones, and returns them.
func Sorted(items []Value, reverse bool, key func(Value) Value) []Value {
	type keyed struct {
		key, item Value
		place     int
	}
	all := make([]keyed, len(items))
	for i, item := range items {
		all[i] = keyed{key(item), item, i}
	}
	sort.Slice(all, func(i, j int) bool {
		early, late, inOrder := all[i].key, all[j].key, all[i].place < all[j].place
		if !inOrder {
			early, late = late, early
		}
		if reverse {
			early, late = late, early
		}
		return Compare("<", late, early) != inOrder
	})
	for i := range all {
		items[i] = all[i].item
	}
	return items
}

// A Tuple is a tuple. Fields, if set, also names its items.
type Tuple struct {
	Items  []Value
	Fields []string
}

// NewTuple returns a tuple that owns items.
func NewTuple(items ...Value) *Tuple {
	CheckItems(len(items))
	return &Tuple{Items: items}
}

// Type implements Value.
func (*Tuple) Type() string { return "tuple" }

// Len returns the number of items.
func (t *Tuple) Len() int { return len(t.Items) }

// Attr implements Object.
func (t *Tuple) Attr(name string) Value {
	if i := slices.Index(t.Fields, name); i >= 0 {
		return t.Items[i]
	}
	return searchMethod(t, name)
}

// Sequence returns the own slice of a list or tuple.
func Sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items(), true
	case *Tuple:
		return v.Items, true
	}
	return nil, false
}

func sequenceLike(model Value, items []Value) Value {
	if _, ok := model.(*Tuple); ok {
		return NewTuple(items...)
	}
	return NewList(items...)
}

func searchMethod(sequence Value, name string) Value {
	switch name {
	case "count":
		return &Func{name, func(a Args) Value {
			wanted, count := a.Unnamed(1, "item")[0], Int(0)
			for item := range Each(sequence) {
				if sameOrEqual(item, wanted) {
					count++
				}
			}
			return count
		}}
	case "index":
		return &Func{name, func(a Args) Value {
			p, items := a.Unnamed(1, "item", "start", "stop"), Items(sequence)
			n := len(items)
			return Int(position(items, p[0], clamp(IntOr(p[1], 0), n), clamp(IntOr(p[2], n), n)))
		}}
	}
	return nil
}

func position(items []Value, wanted Value, start, stop int) int {
	for i := start; i < stop; i++ {
		if sameOrEqual(items[i], wanted) {
			return i
		}
	}
	panic(Errorf("the item is not in the list"))
}

// A Range is the result of range().
type Range struct{ start, stop, step int }

// NewRange returns a range.
func NewRange(start, stop, step int) Range {
	if step == 0 {
		panic(Errorf("the step of a range cannot be zero"))
	}
	const widest = 1 << 61 // so that no difference overflows
	if max(start, stop, step) > widest || min(start, stop, step) < -widest {
		panic(Errorf("a range beyond 2**61 is not supported"))
	}
	return Range{start, stop, step}
}

// Type implements Value.
func (Range) Type() string { return "range" }

// Len returns the number of items.
func (r Range) Len() int {
	if r.step > 0 {
		return max(0, (r.stop-r.start+r.step-1)/r.step)
	}
	return max(0, (r.start-r.stop-r.step-1)/-r.step)
}

func (r Range) at(i int) int { return r.start + i*r.step }

// Attr implements Object.
func (r Range) Attr(name string) Value {
	switch name {
	case "start":
		return Int(r.start)
	case "stop":
		return Int(r.stop)
	case "step":
		return Int(r.step)
	}
	return searchMethod(r, name)
}

package py

import (
	"iter"
	"slices"
	"unicode/utf8"
)

// Next returns the next item of an iteration, or nil at its end.
type Next func() Value

// An Iterator is a generator: it makes its items on demand, and can be run through once.
type Iterator struct {
	start   func() Next
	next    Next
	running bool
}

// Generate returns an iterator that calls start when its first item is needed.
func Generate(start func() Next) *Iterator { return &Iterator{start: start} }

// Type implements Value.
func (*Iterator) Type() string { return "generator" }

func (it *Iterator) pull() Value {
	if it.running {
		panic(Errorf("a generator reads from itself"))
	}
	it.running = true
	if it.next == nil {
		it.next = it.start()
	}
	item := it.next()
	if it.running = false; item == nil {
		it.next = Over(nil)
	}
	return item
}

// Over iterates over a slice.
func Over(items []Value) Next {
	return counting(func() int { return len(items) }, func(i int) Value { return items[i] })
}

func counting(length func() int, at func(int) Value) Next {
	i := -1
	return func() Value {
		if i+1 >= length() {
			return nil
		}
		i++
		return at(i)
	}
}

// TryIter is Python's iter(), or nil if v is not iterable.
func TryIter(v Value) Next {
	switch v := v.(type) {
	case *List:
		return counting(v.Len, func(i int) Value { return v.items[i] })
	case *Tuple:
		return Over(v.Items)
	case *Dict:
		return TryIter(view{v, "keys"})
	case view:
		size := v.Len()
		return counting(func() int {
			if v.Len() != size {
				panic(Errorf("the dict changed size during the loop").WithHint("loop over a copy, by adding | list"))
			}
			return size
		}, v.at)
	case Range:
		return counting(v.Len, func(i int) Value { return Int(v.at(i)) })
	case Bytes:
		return counting(func() int { return len(v) }, func(i int) Value { return Int(v[i]) })
	case Str, Markup:
		return characters(Text(v))
	case *Iterator:
		return v.pull
	case *Undefined:
		v.strict()
		return Over(nil)
	}
	return nil
}

func characters(s string) Next {
	return func() Value {
		if s == "" {
			return nil
		}
		_, size := utf8.DecodeRuneInString(s)
		first := s[:size]
		s = s[size:]
		return Str(first)
	}
}

// Iter is Python's iter().
func Iter(v Value) Next {
	next := TryIter(v)
	if next == nil {
		panic(WrongType(v, "a list or another iterable value"))
	}
	return next
}

// Each yields the items of v, up to MaxItems of them.
func Each(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		next := Iter(v)
		for n, item := 1, next(); item != nil; n, item = n+1, next() {
			CheckItems(n)
			if !yield(item) {
				return
			}
		}
	}
}

// Items returns the items of v in a new slice.
func Items(v Value) []Value {
	if items, ok := Sequence(v); ok {
		return slices.Clone(items)
	}
	if r, ok := v.(Range); ok {
		CheckItems(r.Len())
	}
	return slices.Collect(Each(v))
}

// Unpack returns the items of v, which must have n.
func Unpack(v Value, n int) []Value {
	items := Items(v)
	if len(items) != n {
		err := Errorf("expected %d values to unpack, found %d in a %s", n, len(items), v.Type())
		if _, ok := v.(Str); ok && n == 2 {
			err.Hint = "to loop over the keys and values of a dict, add .items()"
		}
		panic(err)
	}
	return items
}

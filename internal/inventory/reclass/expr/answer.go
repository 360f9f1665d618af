package expr

import (
	"slices"
	"strconv"

	"github.com/purser-dev/purser/pkg/value"
)

// Answer runs q on exports, which has one entry a target. For each test, wanted holds the value to compare with.
func (q *Query) Answer(exports []value.Entry, wanted []value.Value) value.Value {
	var names []value.Value
	var found []value.Entry
	for _, target := range exports {
		if !q.passes(target.Value, wanted) {
			continue
		}
		if q.Names {
			names = append(names, target.Key)
		} else if export, ok := Follow(target.Value, q.Export); ok {
			found = append(found, value.Entry{Key: target.Key, Value: export})
		}
	}
	if q.Names {
		return value.NewList(names...)
	}
	return value.NewMap(found...)
}

func (q *Query) passes(exports value.Value, wanted []value.Value) bool {
	result := true
	for i := range q.Tests {
		test := &q.Tests[i]
		// "true or" and "false and" need no second operand.
		if result != test.Or {
			export, ok := Follow(exports, test.Export)
			result = ok && equal(export, wanted[i]) != test.Negated
		}
	}
	return result
}

// Follow returns the value at path below v.
func Follow(v value.Value, path []string) (value.Value, bool) {
	for _, part := range path {
		var ok bool
		if v.Kind() != value.List {
			v, ok = v.Lookup(part)
		} else if i := Index(part, v.Len()); i >= 0 {
			v, ok = v.Items()[i], true
		}
		if !ok {
			return value.Value{}, false
		}
	}
	return v, true
}

// Index returns the item that a part of a path names in a list of that length, or -1.
func Index(part string, length int) int {
	i, err := strconv.Atoi(part)
	if i < 0 {
		i += length
	}
	if err != nil || i < 0 || i >= length {
		return -1
	}
	return i
}

// equal is Python's ==, for which true, 1 and 1.0 are one value.
func equal(a, b value.Value) bool {
	a, b = asNumber(a), asNumber(b)
	switch {
	case a.Kind() == value.Int && b.Kind() == value.Int:
		return a.Float() == b.Float() && a.Digits() == b.Digits()
	case isNumber(a) && isNumber(b):
		return a.Float() == b.Float()
	case a.Kind() != b.Kind() || a.Len() != b.Len():
		return false
	}
	for _, entry := range a.Entries() {
		other, ok := b.Lookup(entry.Key.Text())
		if entry.Key.Kind() != value.String {
			i := slices.IndexFunc(b.Entries(), func(e value.Entry) bool { return equal(e.Key, entry.Key) })
			if ok = i >= 0; ok {
				other = b.Entries()[i].Value
			}
		}
		if !ok || !equal(entry.Value, other) {
			return false
		}
	}
	return a.Text() == b.Text() && slices.EqualFunc(a.Items(), b.Items(), equal)
}

func isNumber(v value.Value) bool { return v.Kind() == value.Int || v.Kind() == value.Float }

func asNumber(v value.Value) value.Value {
	switch {
	case v.Kind() != value.Bool:
		return v
	case v.Bool():
		return value.NewInt(1)
	}
	return value.NewInt(0)
}

package model

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// IsContainer reports whether v is a list or a mapping.
func IsContainer(v value.Value) bool { return v.Kind() == value.List || v.Kind() == value.Map }

// An Identity is the same for a container and its aliases.
type Identity struct {
	item  *value.Value
	entry *value.Entry
}

// IdentityOf takes a container that is not empty.
func IdentityOf(container value.Value) Identity {
	if container.Kind() == value.List {
		return Identity{item: &container.Items()[0]}
	}
	return Identity{entry: &container.Entries()[0]}
}

// StringKey returns a key as the string that Python prints for it.
func StringKey(key value.Value) value.Value {
	if key.Kind() == value.String {
		return key
	}
	return value.NewString(pyfmt.Str(key)).WithPosOf(key)
}

// Placed returns v with all its keys and values at the position of where.
func Placed(v value.Value, where *value.Value) value.Value {
	switch v.Kind() {
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = Placed(item, where)
		}
		v = value.NewList(items...)
	case value.Map:
		entries := make([]value.Entry, v.Len())
		for i, entry := range v.Entries() {
			entries[i] = value.Entry{Key: entry.Key.WithPosOf(*where), Value: Placed(entry.Value, where)}
		}
		v = value.NewMap(entries...)
	}
	return v.WithPosOf(*where)
}

// NameOf returns the mapping by which a target can refer to its own name.
func NameOf(name, path string) value.Value {
	var parts []value.Value
	for part := range strings.SplitSeq(name, ".") {
		parts = append(parts, value.NewString(part))
	}
	return value.NewMap(
		value.Field("short", parts[len(parts)-1]),
		value.Field("full", value.NewString(name)),
		value.Field("path", value.NewString(path)),
		value.Field("parts", value.NewList(parts...)),
	)
}

// A Precedent is what a list or mapping of a class last resolved to. Targets for which
// it resolves alike then hold one copy between them. It is safe for concurrent use.
type Precedent struct{ last atomic.Pointer[value.Value] }

// Share returns the earlier container if it has the very same members as this one.
func (p *Precedent) Share(container value.Value) value.Value {
	last := p.last.Load()
	if last != nil && slices.Equal(last.Items(), container.Items()) && slices.Equal(last.Entries(), container.Entries()) {
		return last.WithPosOf(container)
	}
	p.last.Store(new(container))
	return container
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

// Equal is Python's ==, for which true, 1 and 1.0 are one value.
func Equal(a, b value.Value) bool {
	a, b = AsNumber(a), AsNumber(b)
	switch {
	case a.Kind() == value.Int && b.Kind() == value.Int:
		return a.Float() == b.Float() && a.Digits() == b.Digits()
	case IsNumber(a) && IsNumber(b):
		return a.Float() == b.Float()
	case a.Kind() != b.Kind() || a.Len() != b.Len():
		return false
	}
	for _, entry := range a.Entries() {
		other, ok := b.Lookup(entry.Key.Text())
		if entry.Key.Kind() != value.String {
			i := slices.IndexFunc(b.Entries(), func(e value.Entry) bool { return Equal(e.Key, entry.Key) })
			if ok = i >= 0; ok {
				other = b.Entries()[i].Value
			}
		}
		if !ok || !Equal(entry.Value, other) {
			return false
		}
	}
	return a.Text() == b.Text() && slices.EqualFunc(a.Items(), b.Items(), Equal)
}

// IsNumber reports whether v is an integer or a float.
func IsNumber(v value.Value) bool { return v.Kind() == value.Int || v.Kind() == value.Float }

// AsNumber turns a boolean into 0 or 1, and leaves any other value.
func AsNumber(v value.Value) value.Value {
	switch {
	case v.Kind() != value.Bool:
		return v
	case v.Bool():
		return value.NewInt(1)
	}
	return value.NewInt(0)
}

// IsTrue is Python's bool(): false, null, zero and what is empty are false.
func IsTrue(v value.Value) bool { return v.Bool() || v.Float() != 0 || v.Text() != "" || v.Len() > 0 }

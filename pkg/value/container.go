package value

import (
	"math/big"
	"slices"
	"sync/atomic"
)

// Up to this many entries, a scan is faster than building an index.
const scanLimit = 16

// An Entry is one member of a mapping. Its key is a scalar, usually a string.
type Entry struct {
	Key, Value Value
}

// Field returns an entry with a string key.
func Field(key string, v Value) Entry { return Entry{NewString(key), v} }

type node struct {
	items   []Value
	entries []Entry
	big     *big.Int
	written string // a timestamp's spelling
	index   atomic.Pointer[map[string]int]
}

// NewList returns a list. The caller must not change items afterwards.
func NewList(items ...Value) Value { return Value{kind: List, node: &node{items: items}} }

// NewMap returns a mapping in the given order. The keys must differ, and the caller must not change entries afterwards.
func NewMap(entries ...Entry) Value { return Value{kind: Map, node: &node{entries: entries}} }

// Items returns the items of a list. The slice is shared and must not be changed.
func (v Value) Items() []Value {
	if v.kind != List {
		return nil
	}
	return slices.Clip(v.node.items)
}

// Entries returns the entries of a mapping in order. The slice is shared and must not be changed.
func (v Value) Entries() []Entry {
	if v.kind != Map {
		return nil
	}
	return slices.Clip(v.node.entries)
}

// Len returns the number of items or entries.
func (v Value) Len() int {
	if v.kind < List {
		return 0
	}
	return len(v.node.items) + len(v.node.entries)
}

// Lookup returns the value of a string key, and whether the mapping has it.
func (v Value) Lookup(key string) (Value, bool) {
	if i := v.indexOf(key); i >= 0 {
		return v.node.entries[i].Value, true
	}
	return Value{}, false
}

// Get returns the value of a string key, or null.
func (v Value) Get(key string) Value {
	found, _ := v.Lookup(key)
	return found
}

// With returns a mapping like v in which key holds child. A new key comes last.
func (v Value) With(key string, child Value) Value {
	entries := slices.Clone(v.Entries())
	if i := v.indexOf(key); i >= 0 {
		entries[i].Value = child
	} else {
		entries = append(entries, Field(key, child))
	}
	return NewMap(entries...).WithPosOf(v)
}

func (v Value) indexOf(key string) int {
	entries := v.Entries()
	if len(entries) > scanLimit {
		if i, ok := v.node.keyIndex()[key]; ok {
			return i
		}
		return -1
	}
	for i := range entries {
		if k := &entries[i].Key; k.kind == String && k.text == key {
			return i
		}
	}
	return -1
}

func (n *node) keyIndex() map[string]int {
	if index := n.index.Load(); index != nil {
		return *index
	}
	index := make(map[string]int, len(n.entries))
	for i := range n.entries {
		if key := &n.entries[i].Key; key.kind == String {
			index[key.text] = i
		}
	}
	n.index.Store(&index)
	return index
}

// Same reports in constant time whether a and b are one value: the same scalar
// at the same place, or the same container. A walk uses it to keep what it did not change.
func Same(a, b Value) bool { return a == b }

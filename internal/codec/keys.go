package codec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// sortedEntries returns a mapping's entries by key. As in PyYAML, keys that Python
// cannot compare, such as a string and a number, leave the order as it is.
func sortedEntries(v value.Value) []value.Entry {
	entries := v.Entries()
	sorted := true
	for i := 1; i < len(entries); i++ {
		a, b := &entries[i-1].Key, &entries[i].Key
		_, _, before := value.Peek(a)
		if _, _, after := value.Peek(b); before != "" && after != "" {
			sorted = sorted && (before[0] < after[0] || before <= after)
			continue
		}
		if a.Kind() != b.Kind() && (!isNumeric(*a) || !isNumeric(*b)) {
			return entries
		}
		sorted = sorted && compareKeys(a, b) <= 0
	}
	if !sorted {
		entries = slices.Clone(entries)
		slices.SortFunc(entries, func(a, b value.Entry) int { return compareKeys(&a.Key, &b.Key) })
	}
	return entries
}

func isNumeric(v value.Value) bool { return v.Kind() >= value.Bool && v.Kind() <= value.Float }

func compareKeys(a, b *value.Value) int {
	if !isNumeric(*a) {
		return strings.Compare(a.Text(), b.Text())
	}
	if a.Kind() == value.Int && b.Kind() == value.Int {
		return a.BigInt().Cmp(b.BigInt())
	}
	return cmp.Compare(numericKey(*a), numericKey(*b))
}

func numericKey(v value.Value) float64 {
	if v.Bool() {
		return 1
	}
	return v.Float()
}

// A mapBuilder collects entries as a Python dict does: a repeated key keeps its place and takes the new value.
type mapBuilder struct {
	entries []value.Entry
	index   map[keyIdentity]int // nil while a scan is faster
}

type keyIdentity struct {
	kind value.Kind
	text string
}

func identify(key *value.Value) keyIdentity {
	if key.Kind() == value.String {
		return keyIdentity{value.String, key.Text()}
	}
	return keyIdentity{key.Kind(), pyfmt.Str(*key)}
}

// set stores an entry, and returns the key that it replaces, if any.
func (b *mapBuilder) set(entry value.Entry) (earlier value.Value, repeated bool) {
	const scanLimit = 16
	id := identify(&entry.Key)
	if i := b.find(id); i >= 0 {
		earlier, b.entries[i] = b.entries[i].Key, entry
		return earlier, true
	}
	b.entries = append(b.entries, entry)
	if b.index != nil {
		b.index[id] = len(b.entries) - 1
	} else if len(b.entries) > scanLimit {
		b.index = make(map[keyIdentity]int, cap(b.entries))
		for i := range b.entries {
			b.index[identify(&b.entries[i].Key)] = i
		}
	}
	return value.Value{}, false
}

func (b *mapBuilder) find(id keyIdentity) int {
	if b.index != nil {
		if i, ok := b.index[id]; ok {
			return i
		}
		return -1
	}
	for i := range b.entries {
		if identify(&b.entries[i].Key) == id {
			return i
		}
	}
	return -1
}

func (b *mapBuilder) setAll(entries []value.Entry) {
	b.entries = slices.Grow(b.entries, len(entries))
	for _, entry := range entries {
		b.set(entry)
	}
}

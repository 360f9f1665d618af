package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A mapping gets an index when scans of it have compared this many keys, a key.
const scansPerIndex = 8

// A Node is a value at a place in one target's tree.
type Node struct {
	Term    // out of date while changed is set
	parent  *Node
	key     *value.Value // in a mapping
	members []*Node      // nil until one is needed, and so is each
	byKey   map[string]int
	memo    *memo
	index   int32 // in a list, or else -1
	scans   uint8

	changed  bool // so is its parent, unless it is loose
	loose    bool // its parent does not hold it
	reading  bool
	entering bool // the list or mapping that it gave is being settled or read
}

// Kind returns the type of what is stored.
func (n *Node) Kind() value.Kind { return n.value.Kind() }

func (n *Node) isContainer() bool { return model.IsContainer(n.value) }

// Len returns the number of keys or items.
func (n *Node) Len() int {
	if n.members != nil {
		return len(n.members)
	}
	return n.value.Len()
}

// Parent returns the container, or nil for a root.
func (n *Node) Parent() *Node { return n.parent }

// Root returns the top of the tree that n stands in.
func (n *Node) Root() *Node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// Key returns the key, the index in a list, or null.
func (n *Node) Key() value.Value {
	switch {
	case n.key != nil:
		return *n.key
	case n.index >= 0:
		return value.NewInt(int64(n.index))
	}
	return value.Value{}
}

// Keys returns the keys of a mapping.
func (n *Node) Keys() (keys []value.Value) {
	for i := 0; i < n.Len() && n.Kind() == value.Map; i++ {
		keys = append(keys, *n.keyAt(i))
	}
	return keys
}

func (n *Node) keyNames() []string {
	var names []string
	for _, key := range n.Keys() {
		names = append(names, pyfmt.Str(key))
	}
	return names
}

// FullKey returns the path as a.l[1].b. A level that has no key is left out.
func (n *Node) FullKey() string {
	full := ""
	for ; n != nil; n = n.parent {
		key := n.Key()
		if key.IsNull() {
			continue
		}
		if full != "" && n.Kind() != value.List {
			full = "." + full
		}
		if n.index >= 0 {
			full = "[" + strconv.Itoa(int(n.index)) + "]" + full
		} else {
			full = pyfmt.Str(key) + full
		}
	}
	return full
}

func (n *Node) path() (path []string) {
	for ; n != nil; n = n.parent {
		if key := n.Key(); !key.IsNull() {
			path = append(path, pyfmt.Str(key))
		}
	}
	slices.Reverse(path)
	return path
}

// name is the path of n for a message.
func (n *Node) name() string {
	return cmp.Or(schema.Excerpt(strings.Join(n.path(), ".")), "parameters")
}

// placeOf is the line that sets a value.
func placeOf(key *value.Value, v value.Value) diag.Pos {
	if key != nil && key.Pos().File != "" {
		return key.Pos()
	}
	return v.Pos()
}

func (n *Node) depth() (depth int) {
	for ; n.parent != nil; n = n.parent {
		depth++
	}
	return depth
}

func (n *Node) has(i int) bool { return n.members != nil && n.members[i] != nil }

func (n *Node) keyAt(i int) *value.Value {
	if n.has(i) {
		return n.members[i].key
	}
	return &n.value.Entries()[i].Key
}

// termAt returns the i-th member as it is now, without making a Node of it.
func (n *Node) termAt(i int) (*value.Value, Term) {
	if n.has(i) {
		return n.members[i].key, n.members[i].Snapshot()
	}
	return n.at(i)
}

// find returns the index of a string key in a mapping, or -1.
func (n *Node) find(key string) int {
	length := n.Len()
	if n.byKey == nil && length > 4*scansPerIndex {
		if n.scans++; n.scans > scansPerIndex {
			n.byKey = make(map[string]int, length)
			for i := range length {
				n.indexKey(i)
			}
		}
	}
	if n.byKey != nil {
		if i, ok := n.byKey[key]; ok {
			return i
		}
		return -1
	}
	entries := n.value.Entries()
	for i := range entries {
		if k := &entries[i].Key; k.Text() == key && k.Kind() == value.String {
			return i
		}
	}
	for i := len(entries); i < length; i++ {
		if k := n.members[i].key; k.Text() == key && k.Kind() == value.String {
			return i
		}
	}
	return -1
}

func (n *Node) indexKey(i int) {
	if key := n.keyAt(i); key.Kind() == value.String {
		n.byKey[key.Text()] = i
	}
}

// findKey is find for a key of any type, which a resolver's result may have.
func (n *Node) findKey(key value.Value) int {
	if key.Kind() == value.String {
		return n.find(key.Text())
	}
	return slices.IndexFunc(n.Keys(), func(k value.Value) bool { return model.Equal(k, key) })
}

func (n *Node) expand() {
	if n.members == nil {
		n.members = make([]*Node, n.value.Len())
	}
}

// touch notes that a member of n is another.
func (n *Node) touch() {
	for ; n != nil && !n.changed; n = n.parent {
		if n.changed = true; n.loose {
			return
		}
	}
}

// set stores t in place of all that n held.
func (n *Node) set(t Term) {
	n.Term, n.members, n.byKey, n.memo, n.changed = t, nil, nil, nil, false
	if !n.loose {
		n.parent.touch()
	}
}

// Snapshot returns a copy of what n holds now. It costs only what has changed since the last one.
func (n *Node) Snapshot() Term {
	if !n.changed {
		return n.Term
	}
	b := newBuilder(n.Kind(), len(n.members))
	for i := range n.members {
		b.add(n.termAt(i))
	}
	t := b.term(n.value)
	if n.code != nil {
		t.value = n.code.precedent.Share(t.value)
	}
	n.Term, n.changed = t.withHistory(n.history()), false
	return n.Term
}

// Stored returns what n holds, with its expressions as text.
func (n *Node) Stored() value.Value { return n.Snapshot().value }

// newNode makes the i-th member of a list or mapping, which does not hold it yet.
func (r *Resolver) newNode(parent *Node, i int, key *value.Value, t Term) *Node {
	n := &Node{Term: t, parent: parent, key: key, index: -1}
	if key == nil {
		n.index = int32(i)
	}
	if r.tracing {
		n.Term = t.withHistory(historyOf(key, t))
	}
	return n
}

// looseNode makes a value that has a parent, if that is not nil, but no key.
func looseNode(parent *Node, t Term) *Node {
	return &Node{Term: t, parent: parent, index: -1, loose: true}
}

// standIn returns a copy of n that has its parent and key, though paths from outside still find n.
func (n *Node) standIn() *Node {
	return &Node{Term: n.Snapshot(), parent: n.parent, key: n.key, index: n.index, loose: true}
}

func (r *Resolver) member(n *Node, i int) *Node {
	if n.expand(); n.members[i] == nil {
		key, t := n.at(i)
		n.members[i] = r.newNode(n, i, key, t)
	}
	return n.members[i]
}

// put makes t the i-th member of n, or a new last one if i is negative. A Node that was there is left behind.
func (r *Resolver) put(n *Node, i int, key *value.Value, t Term) *Node {
	if n.expand(); i < 0 {
		i, n.members = len(n.members), append(n.members, nil)
	}
	if n.members[i] = r.newNode(n, i, key, t); n.byKey != nil {
		n.indexKey(i)
	}
	n.touch()
	r.epoch++
	return n.members[i]
}

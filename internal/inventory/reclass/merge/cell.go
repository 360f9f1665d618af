package merge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Up to this many keys, a scan is faster than building an index.
const scanLimit = 24

// A layer is one file's say on one key.
type layer struct {
	key     *value.Value // nil for a list item
	written *value.Value
	code    *code
	from    *cell // the layer came in a referenced mapping: this is its source, and written is that reference
	next    *layer
	mark    mark
}

// pos is the line that sets the key.
func (l *layer) pos() diag.Pos {
	if l.key != nil && l.from == nil && l.key.Pos().File != "" {
		return l.key.Pos()
	}
	return l.written.Pos()
}

// An operand is a layer with its reference followed.
type operand struct {
	value  value.Value // for a list or mapping with code or a target, only the kind and position are final
	code   *code
	target *cell // the list or mapping that it stands for; never one that has a target itself
}

type source struct {
	operand
	layer *layer
}

type progress uint8

const (
	fresh progress = iota
	active
	done
	failed
)

// A cell is one key or list item of one target.
type cell struct {
	first   layer
	operand        // the layers folded, and later the final value
	since   *layer // the first layer that was not overridden
	parent  *cell
	members *members
	size    model.Size

	index            int32 // in the parent's list; -1 for one of the lists that the parent joins
	depth            int16
	folded, resolved progress
	inCycle          bool
}

// members are the cells below a list or mapping.
type members struct {
	sources []source       // set if several lists or mappings are merged
	cells   []*cell        // one for each key or item, nil until needed; for merged lists, one for each list
	byKey   map[string]int // of a large merged mapping
	length  int            // of merged lists
}

func (c *cell) isMerged() bool { return c.members != nil && c.members.sources != nil }

// actual returns the cell that holds the members of c.
func (c *cell) actual() *cell {
	if c.target != nil {
		return c.target
	}
	return c
}

func (c *cell) path() []string {
	var path []string
	for ; c != nil; c = c.parent {
		switch {
		case c.first.key != nil:
			path = append(path, model.StringKey(*c.first.key).Text())
		case c.parent != nil && c.index >= 0:
			path = append(path, strconv.Itoa(int(c.index)))
		}
	}
	slices.Reverse(path)
	return path
}

// name is the path of c for a message.
func (c *cell) name() string {
	if path := c.path(); len(path) > 0 {
		return schema.Excerpt(strings.Join(path, "."))
	}
	return "parameters"
}

func (r *Resolver) newCell(parent *cell, first layer) *cell {
	c := r.cells.next()
	c.first, c.parent = first, parent
	if parent != nil {
		c.depth = parent.depth + 1
	}
	return c
}

// root returns the folded cell that merges trees.
func (r *Resolver) root(name *value.Value, trees []*Tree) *cell {
	empty := value.NewMap()
	c := r.newCell(nil, layer{key: name, written: &empty})
	c.value, c.folded = empty, done
	c.members = &members{sources: r.sources.take(len(trees))}
	for i, tree := range trees {
		c.members.sources[i] = source{operand{value: tree.written, code: tree.code}, &c.first}
	}
	return c
}

// count returns the number of keys or items of a folded cell that has no target.
func (r *Resolver) count(c *cell) int {
	switch {
	case !c.isMerged():
		return c.value.Len()
	case c.value.Kind() == value.List:
		return c.members.length
	}
	return len(r.mergeKeys(c))
}

// member returns the cell of the i-th key or item.
func (r *Resolver) member(c *cell, i int) *cell {
	switch {
	case c.isMerged() && c.value.Kind() == value.Map:
		return r.mergeKeys(c)[i]
	case c.isMerged():
		return r.mergedItem(c, i)
	case c.members == nil:
		c.members = r.members.next()
		c.members.cells = r.slots.take(c.value.Len())
	}
	if c.members.cells[i] == nil {
		c.members.cells[i] = r.newCell(c, writtenMember(c.operand, i))
		c.members.cells[i].index = int32(i)
	}
	return c.members.cells[i]
}

func writtenMember(container operand, i int) layer {
	m := container.code.member(i)
	if container.value.Kind() == value.List {
		return layer{written: &container.value.Items()[i], code: m.code}
	}
	entry := &container.value.Entries()[i]
	return layer{key: &entry.Key, written: &entry.Value, code: m.code, mark: m.mark}
}

func (r *Resolver) mergedItem(c *cell, i int) *cell {
	for _, part := range c.members.cells {
		length := r.count(part.actual())
		if i < length {
			return r.member(part.actual(), i)
		}
		i -= length
	}
	return nil
}

// child returns the cell that one part of a path names below the folded c, or nil.
func (r *Resolver) child(c *cell, part string) *cell {
	c = c.actual()
	i := -1
	switch {
	case c.value.Kind() == value.List:
		i = model.Index(part, r.count(c))
	case c.value.Kind() != value.Map:
	case c.isMerged():
		r.mergeKeys(c)
		i = c.members.find(part)
	default:
		i = r.findWritten(c, part)
	}
	if i < 0 {
		return nil
	}
	return r.member(c, i)
}

func (r *Resolver) findWritten(c *cell, key string) int {
	entries := c.value.Entries()
	matches := func(k *value.Value) bool { return k.Text() == key && k.Kind() == value.String }
	// An index pays only from the second look into a large mapping.
	if len(entries) <= 4*scanLimit || c.members == nil {
		for i := range entries {
			if matches(&entries[i].Key) {
				return i
			}
		}
		return -1
	}
	if c.members.byKey == nil {
		c.members.byKey = make(map[string]int, len(entries))
		for i := range entries {
			if entries[i].Key.Kind() == value.String {
				c.members.byKey[entries[i].Key.Text()] = i
			}
		}
	}
	return c.members.find(key)
}

func (m *members) find(key string) int {
	if m.byKey == nil {
		return slices.IndexFunc(m.cells, func(c *cell) bool { return c.first.key.Text() == key })
	}
	if i, ok := m.byKey[key]; ok {
		return i
	}
	return -1
}

// mergeKeys gives each key of the merged mappings a cell with its layers.
func (r *Resolver) mergeKeys(c *cell) []*cell {
	m := c.members
	if m.cells != nil {
		return m.cells
	}
	widest := 0
	for _, s := range m.sources {
		widest = max(widest, s.value.Len())
	}
	if m.cells = r.slots.take(widest + 8)[:0]; widest > 4*scanLimit {
		m.byKey = make(map[string]int, cap(m.cells))
	}
	for _, s := range m.sources {
		for i, n := 0, r.width(s); i < n && !r.stopped; i++ {
			r.addLayer(c, r.layerOf(s, i))
		}
	}
	return m.cells
}

// width returns the number of keys or items that s brings.
func (r *Resolver) width(s source) int {
	if s.target != nil {
		return r.count(s.target)
	}
	return s.value.Len()
}

// layerOf returns what the mapping s says about its i-th key.
func (r *Resolver) layerOf(s source, i int) layer {
	var l layer
	if s.target == nil {
		l = writtenMember(s.operand, i)
	} else {
		from := r.member(s.target, i)
		l = layer{key: from.first.key, written: s.layer.written, from: from}
	}
	if l.key.Kind() != value.String {
		l.key = new(model.StringKey(*l.key))
	}
	return l
}

func (r *Resolver) addLayer(parent *cell, l layer) {
	m := parent.members
	if i := m.find(l.key.Text()); i >= 0 {
		// Until the cell is folded, since is the end of its chain.
		c, added := m.cells[i], r.layers.next()
		*added = l
		c.since.next, c.since = added, added
		return
	}
	c := r.newCell(parent, l)
	c.since = &c.first
	m.cells = append(m.cells, c)
	switch {
	case m.byKey != nil:
		m.byKey[l.key.Text()] = len(m.cells) - 1
	case len(m.cells) > scanLimit:
		m.byKey = make(map[string]int, 4*scanLimit)
		for i, c := range m.cells {
			m.byKey[c.first.key.Text()] = i
		}
	}
	if r.cells.count > 2*codec.MaxValues {
		r.refuse(parent, model.TooManyValues)
	}
}

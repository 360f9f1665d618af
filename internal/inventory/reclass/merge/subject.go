package merge

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A ghost is a layer whose mapping was replaced, so that the merge never read it.
type ghost struct {
	layer layer
	by    diag.Pos
	read  bool // it is that mapping itself, whose reference was followed
}

// A subject is a cell to explain, under the path by which it was reached.
type subject struct {
	path   []string
	cell   *cell
	ghosts []ghost
	query  []string // the path of the query whose answer it may be a part of
}

// find follows a dotted path. A key may itself hold dots; the longest that fits wins.
func (e *explainer) find(dotted string) (subject, error) {
	s := subject{cell: e.parameters}
	parts := strings.Split(dotted, ".")
	for len(parts) > 0 {
		if !e.fold(s.cell) {
			return subject{}, nil
		}
		n := len(parts)
		for n > 1 && e.child(s.cell, strings.Join(parts[:n], ".")) == nil {
			n--
		}
		next := e.step(s, strings.Join(parts[:n], "."))
		if next.cell == nil {
			return subject{}, e.notFound(s, next, parts)
		}
		s, parts = next, parts[n:]
	}
	return s, nil
}

func (e *explainer) notFound(above, missing subject, rest []string) error {
	miss := model.Miss{Above: above.path, Rest: rest, Kind: above.cell.value.Kind(), Keys: e.keys(above.cell)}
	if miss.Kind == value.List {
		miss.Length = e.count(above.cell.actual())
	}
	for _, g := range missing.ghosts {
		miss.Dropped = append(miss.Dropped, e.describeLayer(&g.layer, model.Dropped, g.by))
	}
	return miss.Err()
}

// step goes from the folded s to one key or item. The result has no cell if there is none.
func (e *explainer) step(s subject, part string) subject {
	next := subject{path: append(slices.Clip(s.path), part), cell: e.child(s.cell, part), query: s.query}
	for _, g := range e.replaced(s) {
		for _, l := range e.keyOf(s.cell, g, part) {
			next.ghosts = append(next.ghosts, ghost{layer: l, by: g.by})
		}
	}
	for l := s.cell.since; l != nil; l = l.next {
		if l.code != nil && slices.ContainsFunc(l.code.template, func(p expr.Part) bool { return p.Query != nil }) {
			next.query = s.path
		}
	}
	// A mapping that is one reference has no keys of its own, so its key gets the layer that a merge would give it.
	if next.cell != nil && s.cell.isReference() {
		next.cell = e.newCell(s.cell, layer{key: next.cell.first.key, written: s.cell.since.written, from: next.cell})
	}
	return next
}

// keyOf returns the layers that a replaced layer of c would have given to one of its keys.
func (e *explainer) keyOf(c *cell, g ghost, key string) (layers []layer) {
	mapping := operand{value: *g.layer.written, code: g.layer.code}
	if g.read || g.layer.from != nil && e.foldsQuietly(g.layer.from) {
		mapping, _, _ = e.evaluate(c, &g.layer)
	}
	if mapping.target == nil {
		for i, entry := range mapping.value.Entries() {
			if entry.Key.Text() == key {
				layers = append(layers, writtenMember(mapping, i))
			}
		}
	} else if from := e.child(mapping.target, key); from != nil && mapping.value.Kind() == value.Map {
		layers = append(layers, layer{key: from.first.key, written: g.layer.written, from: from})
	}
	return layers
}

// isReference reports whether the folded c is a list or mapping that comes whole from one reference.
func (c *cell) isReference() bool {
	return c.target != nil && c.since.next == nil && c.since.written.Kind() == value.String
}

// replaced returns the layers of s that were dropped or overridden.
func (e *explainer) replaced(s subject) []ghost {
	ghosts := slices.Clip(s.ghosts)
	for l := &s.cell.first; s.cell.since != nil && l != s.cell.since; l = l.next {
		ghosts = append(ghosts, ghost{*l, s.cell.since.pos(), true})
	}
	return ghosts
}

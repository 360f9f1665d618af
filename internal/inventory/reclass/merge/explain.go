package merge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

type explainer struct {
	*Resolver
	model.Explanation
	seen    map[string]bool
	pending [][]string // the paths that references lead to, the next one last
}

// note tells explain about a reference of the layer that it is looking at.
func (r *Resolver) note(written string, path []string, found *cell, defaulted bool) {
	if r.observe != nil && len(r.stack) == 0 {
		r.observe(model.Reference{Written: written, Path: path, Found: found != nil, Defaulted: defaulted}, found)
	}
}

// Explain accounts for the parameter at a dotted path, then for its parts, then for all that references lead to.
// It resolves only what those need. Its faults are in Err.
func (r *Resolver) Explain(dotted string) model.Explanation {
	e := explainer{Resolver: r, seen: map[string]bool{}}
	asked, err := e.find(dotted)
	if err != nil || asked.cell == nil {
		return model.Explanation{Absent: err}
	}
	e.explain(asked)
	for len(e.pending) > 0 && r.errs == nil {
		path := e.pending[len(e.pending)-1]
		e.pending = e.pending[:len(e.pending)-1]
		s := subject{cell: r.parameters}
		for i := 0; i < len(path) && s.cell != nil && r.fold(s.cell); i++ {
			s = e.step(s, path[i])
		}
		if s.cell != nil {
			e.explain(s)
		}
	}
	return e.Explanation
}

func (e *explainer) explain(s subject) {
	start := len(e.pending)
	e.account(s)
	slices.Reverse(e.pending[start:])
}

// account explains s and then all that it holds.
func (e *explainer) account(s subject) {
	id := strings.Join(s.path, "\x00")
	if e.seen[id] || e.Truncated || !e.resolve(s.cell) || !e.Admits(s.cell.size) {
		return
	}
	if e.seen[id] = true; s.query != nil {
		e.pending = append(e.pending, s.query)
	}
	e.Accounts = append(e.Accounts, model.Account{Path: s.path, Value: s.cell.value, Layers: e.layersOf(s)})
	if s.cell.isReference() {
		return // the account of what it refers to has its parts
	}
	for i := 0; i < s.cell.value.Len() && !e.Truncated; i++ {
		part := strconv.Itoa(i)
		if s.cell.value.Kind() == value.Map {
			part = model.StringKey(s.cell.value.Entries()[i].Key).Text()
		}
		next := e.step(s, part)
		if next.cell == nil { // a key that is not a string, which no path reaches
			next.cell = e.member(s.cell.actual(), i)
		}
		e.account(next)
	}
}

func (e *explainer) layersOf(s subject) []model.Layer {
	var layers []model.Layer
	for _, g := range s.ghosts {
		described := e.describeLayer(&g.layer, model.Dropped, g.by)
		if from := g.layer.from; from != nil {
			described.References = []model.Reference{{Path: from.finalPath(e.Resolver), Found: true}}
		}
		layers = append(layers, described)
	}
	pending := len(e.pending)
	for l := &s.cell.first; l != s.cell.since; l = l.next {
		described := e.describeLayer(l, model.Overridden, s.cell.since.pos())
		described.References = e.referencesOf(s.cell, l)
		layers = append(layers, described)
	}
	e.pending = e.pending[:pending] // what only an overridden layer reads needs no account
	live := len(layers)
	var fixed diag.Pos
	for l := s.cell.since; l != nil; l = l.next {
		if fixed.File != "" {
			layers = append(layers, e.describeLayer(l, model.Ignored, fixed))
			continue
		}
		described := e.describeLayer(l, model.Used, diag.Pos{})
		described.References = e.referencesOf(s.cell, l)
		if len(layers) > live {
			layers[live].Effect, described.Effect = model.Merged, model.Merged
		}
		if layers = append(layers, described); l.mark == constant {
			fixed = l.pos()
		}
	}
	return layers
}

func (e *explainer) describeLayer(l *layer, effect model.Effect, by diag.Pos) model.Layer {
	marks := [...]string{override: e.rules.OverridePrefix, constant: e.rules.ConstantPrefix}
	return model.Layer{Pos: l.pos(), Written: *l.written, Mark: marks[l.mark], Effect: effect, By: by}
}

// referencesOf evaluates a layer once more, which finds every cell already worked out.
func (e *explainer) referencesOf(c *cell, l *layer) []model.Reference {
	var references []model.Reference
	e.observe = func(ref model.Reference, found *cell) {
		if references = append(references, ref); found != nil {
			e.pending = append(e.pending, ref.Path)
		}
	}
	if l.from == nil {
		e.evaluate(c, l)
	} else {
		e.observe(model.Reference{Path: l.from.finalPath(e.Resolver), Found: true}, l.from)
	}
	e.observe = nil
	return references
}

// finalPath is like path, but counts an item of joined lists from the start of the first.
func (c *cell) finalPath(r *Resolver) []string {
	switch {
	case c.parent == nil:
		return nil
	case c.first.key != nil:
		return append(c.parent.finalPath(r), model.StringKey(*c.first.key).Text())
	case c.parent.index >= 0:
		return append(c.parent.finalPath(r), strconv.Itoa(int(c.index)))
	}
	list, index := c.parent.parent, int(c.index)
	for _, part := range list.members.cells[:slices.Index(list.members.cells, c.parent)] {
		index += r.count(part.actual())
	}
	return append(list.finalPath(r), strconv.Itoa(index))
}

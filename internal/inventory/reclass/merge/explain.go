package merge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// maxAccounts bounds one explanation, which nobody would read further.
const maxAccounts = 2000

// Effect is what became of a layer.
type Effect string

// The effects.
const (
	Used       Effect = "used"       // it alone gives the value
	Merged     Effect = "merged"     // it is one of several lists or mappings
	Overridden Effect = "overridden" // a later layer of this key replaced it
	Dropped    Effect = "dropped"    // a mapping around it was replaced
	Ignored    Effect = "ignored"    // it comes after a constant
)

// An Account says how one parameter got its value.
type Account struct {
	Path   []string
	Value  value.Value
	Layers []Layer // in merge order
}

// A Layer is one place that sets a parameter.
type Layer struct {
	Pos        diag.Pos // zero for the automatic parameters
	Written    value.Value
	Override   bool
	Constant   bool
	Effect     Effect
	By         diag.Pos // what overrode, dropped or shut it out
	References []Reference
}

// A Reference is where a ${...} in a layer leads. Inner references come before the one around them.
type Reference struct {
	Written   string // empty if the layer is a key of a referenced mapping
	Path      []string
	Found     bool
	Defaulted bool
}

type explainer struct {
	*Resolver
	accounts  []Account
	shown     size // of the values of all accounts, each of which may repeat the one before
	truncated bool
	seen      map[string]bool
	pending   [][]string // the paths that references lead to, the next one last
}

// note tells explain about a reference of the layer that it is looking at.
func (r *Resolver) note(written string, path []string, found *cell, defaulted bool) {
	if r.observe != nil && len(r.stack) == 0 {
		r.observe(Reference{Written: written, Path: path, Found: found != nil, Defaulted: defaulted}, found)
	}
}

// Explain accounts for the parameter at a dotted path, then for its parts, then for all that references lead to.
// It resolves only what those need. The error is for a path that does not exist; other faults are in Err.
func (r *Resolver) Explain(dotted string) (accounts []Account, truncated bool, err error) {
	e := explainer{Resolver: r, seen: map[string]bool{}}
	asked, err := e.find(dotted)
	if err != nil || asked.cell == nil {
		return nil, false, err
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
	return e.accounts, e.truncated, nil
}

func (e *explainer) explain(s subject) {
	start := len(e.pending)
	e.account(s)
	slices.Reverse(e.pending[start:])
}

// account explains s and then all that it holds.
func (e *explainer) account(s subject) {
	id := strings.Join(s.path, "\x00")
	if e.seen[id] || e.truncated || !e.resolve(s.cell) {
		return
	}
	e.shown.add(s.cell.size)
	if e.truncated = len(e.accounts) == maxAccounts || e.shown.values > codec.MaxValues || e.shown.text > codec.MaxTextBytes; e.truncated {
		return
	}
	if e.seen[id] = true; s.query != nil {
		e.pending = append(e.pending, s.query)
	}
	e.accounts = append(e.accounts, Account{Path: s.path, Value: s.cell.value, Layers: e.layersOf(s)})
	if s.cell.isReference() {
		return // the account of what it refers to has its parts
	}
	for i := 0; i < s.cell.value.Len() && !e.truncated; i++ {
		part := strconv.Itoa(i)
		if s.cell.value.Kind() == value.Map {
			part = stringKey(s.cell.value.Entries()[i].Key).Text()
		}
		next := e.step(s, part)
		if next.cell == nil { // a key that is not a string, which no path reaches
			next.cell = e.member(s.cell.actual(), i)
		}
		e.account(next)
	}
}

func (e *explainer) layersOf(s subject) []Layer {
	var layers []Layer
	for _, g := range s.ghosts {
		described := describeLayer(&g.layer, Dropped, g.by)
		if from := g.layer.from; from != nil {
			described.References = []Reference{{Path: from.finalPath(e.Resolver), Found: true}}
		}
		layers = append(layers, described)
	}
	pending := len(e.pending)
	for l := &s.cell.first; l != s.cell.since; l = l.next {
		described := describeLayer(l, Overridden, s.cell.since.pos())
		described.References = e.referencesOf(s.cell, l)
		layers = append(layers, described)
	}
	e.pending = e.pending[:pending] // what only an overridden layer reads needs no account
	live := len(layers)
	var fixed diag.Pos
	for l := s.cell.since; l != nil; l = l.next {
		if fixed.File != "" {
			layers = append(layers, describeLayer(l, Ignored, fixed))
			continue
		}
		described := describeLayer(l, Used, diag.Pos{})
		described.References = e.referencesOf(s.cell, l)
		if len(layers) > live {
			layers[live].Effect, described.Effect = Merged, Merged
		}
		if layers = append(layers, described); l.mark == constant {
			fixed = l.pos()
		}
	}
	return layers
}

func describeLayer(l *layer, effect Effect, by diag.Pos) Layer {
	return Layer{Pos: l.pos(), Written: *l.written, Override: l.mark == override, Constant: l.mark == constant, Effect: effect, By: by}
}

// referencesOf evaluates a layer once more, which finds every cell already worked out.
func (e *explainer) referencesOf(c *cell, l *layer) []Reference {
	var references []Reference
	e.observe = func(ref Reference, found *cell) {
		if references = append(references, ref); found != nil {
			e.pending = append(e.pending, ref.Path)
		}
	}
	if l.from == nil {
		e.evaluate(c, l)
	} else {
		e.observe(Reference{Path: l.from.finalPath(e.Resolver), Found: true}, l.from)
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
		return append(c.parent.finalPath(r), stringKey(*c.first.key).Text())
	case c.parent.index >= 0:
		return append(c.parent.finalPath(r), strconv.Itoa(int(c.index)))
	}
	list, index := c.parent.parent, int(c.index)
	for _, part := range list.members.cells[:slices.Index(list.members.cells, c.parent)] {
		index += r.count(part.actual())
	}
	return append(list.finalPath(r), strconv.Itoa(index))
}

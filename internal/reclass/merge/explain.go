package merge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// MaxAccounts bounds one explanation, which nobody would read further.
const MaxAccounts = 2000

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

// A ghost is a layer whose mapping was replaced, so that the merge never read it.
type ghost struct {
	layer layer
	by    diag.Pos
}

// A subject is a cell to explain, under the path by which it was reached.
type subject struct {
	path   []string
	cell   *cell
	ghosts []ghost
}

type explainer struct {
	*Resolver
	accounts []Account
	seen     map[string]bool
	pending  [][]string // the paths that references lead to, the next one last
}

// note tells explain about a reference of the layer that it is looking at.
func (r *Resolver) note(written string, path []string, found *cell, defaulted bool) {
	if r.observe != nil && len(r.stack) == 0 {
		r.observe(Reference{Written: written, Path: path, Found: found != nil, Defaulted: defaulted}, found)
	}
}

// Explain accounts for the parameter at a dotted path, then for its parts, then for all that references lead to.
// It resolves only what those need. The error is for a path that does not exist; other faults are in Err.
func (r *Resolver) Explain(dotted string) ([]Account, error) {
	e := explainer{Resolver: r, seen: map[string]bool{}}
	asked, err := e.find(dotted)
	if err != nil || asked.cell == nil {
		return nil, err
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
	return e.accounts, nil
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
	problem := diag.Errorf(diag.Pos{}, "there is no parameter %s", strings.Join(slices.Concat(above.path, rest), "."))
	if len(missing.ghosts) > 0 {
		g := missing.ghosts[len(missing.ghosts)-1]
		problem.Pos = g.by
		return problem.WithDetail(fmt.Sprintf("%s sets %s, but the mapping around it is replaced here", g.layer.pos(), strings.Join(missing.path, ".")))
	}
	switch kind := above.cell.value.Kind(); kind {
	case value.Map:
	case value.List:
		return problem.WithHint(fmt.Sprintf("%s is a list of %d; items count from 0", strings.Join(above.path, "."), e.count(above.cell.actual())))
	default:
		return problem.WithHint(strings.Join(above.path, ".") + " is " + article(kind))
	}
	if name, ok := suggest.Nearest(rest[0], e.keys(above.cell)); ok {
		return problem.WithHint(fmt.Sprintf("did you mean %q?", strings.Join(slices.Concat(above.path, []string{name}, rest[1:]), ".")))
	}
	return problem
}

// step goes from the folded s to one key or item. The result has no cell if there is none.
func (e *explainer) step(s subject, part string) subject {
	next := subject{path: append(slices.Clip(s.path), part), cell: e.child(s.cell, part)}
	for _, g := range e.replaced(s) {
		if g.layer.from != nil || g.layer.written.Kind() != value.Map {
			continue
		}
		for i, entry := range g.layer.written.Entries() {
			if entry.Key.Text() == part {
				next.ghosts = append(next.ghosts, ghost{writtenMember(operand{value: *g.layer.written, code: g.layer.code}, i), g.by})
			}
		}
	}
	// A mapping that is one reference has no keys of its own, so its key gets the layer that a merge would give it.
	if next.cell != nil && s.cell.isReference() {
		next.cell = e.newCell(s.cell, layer{key: next.cell.first.key, written: s.cell.since.written, from: next.cell})
	}
	return next
}

// isReference reports whether the folded c is a list or mapping that comes whole from one reference.
func (c *cell) isReference() bool {
	return c.target != nil && c.since.next == nil && c.since.written.Kind() == value.String
}

// replaced returns the layers of s that were dropped or overridden.
func (e *explainer) replaced(s subject) []ghost {
	ghosts := slices.Clip(s.ghosts)
	for l := &s.cell.first; s.cell.since != nil && l != s.cell.since; l = l.next {
		ghosts = append(ghosts, ghost{*l, s.cell.since.pos()})
	}
	return ghosts
}

func (e *explainer) explain(s subject) {
	start := len(e.pending)
	e.account(s)
	slices.Reverse(e.pending[start:])
}

// account explains s and then all that it holds.
func (e *explainer) account(s subject) {
	id := strings.Join(s.path, "\x00")
	if e.seen[id] || len(e.accounts) >= MaxAccounts || !e.resolve(s.cell) {
		return
	}
	e.seen[id] = true
	e.accounts = append(e.accounts, Account{Path: s.path, Value: s.cell.value, Layers: e.layersOf(s)})
	if s.cell.isReference() {
		return // the account of what it refers to has its parts
	}
	for i := 0; i < s.cell.value.Len() && len(e.accounts) < MaxAccounts; i++ {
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
		layers = append(layers, describeLayer(&g.layer, Dropped, g.by))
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

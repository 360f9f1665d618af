package merge

import (
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Asker answers a query. For each of its tests, wanted holds the value to compare with.
type Asker func(q *expr.Query, wanted []value.Value) (value.Value, error)

// A Resolver works out one target. It is not safe for concurrent use.
//
// A fault is reported by the cell that holds it. The cells that need that one fail in silence
// and the others carry on, so one pass finds every independent fault, once.
type Resolver struct {
	rules      *Rules
	ask        Asker
	parameters *cell

	*scratch
	stack   []frame
	nesting int      // references that wait for one inside them
	pieces  []string // of the strings being built, innermost last
	twins   map[twinKey]*twin
	printed map[*cell]string
	built   model.Size // what was allocated, which is checked first, so that a refusal needs little memory
	total   model.Size // of the finished roots

	errs     []error
	warnings []*diag.Diagnostic
	stopped  bool
	naming   bool // it resolves a class name

	observe func(model.Reference, *cell) // set by explain, for the references of one layer
}

// A frame is a cell that is being worked on.
type frame struct {
	cell  *cell
	layer *layer
}

// NewResolver returns a Resolver for the parameters of files in merge order. If ask is nil, a query is an error.
func (p *Pool) NewResolver(rules *Rules, parameters []*Tree, ask Asker) *Resolver {
	r := &Resolver{rules: rules, ask: ask, scratch: p.get(), stack: make([]frame, 0, 16)}
	r.parameters = r.root(nil, parameters)
	return r
}

// Parameters returns all parameters. Like the other results, it is valid only if Err returns nil.
func (r *Resolver) Parameters() value.Value { return r.finish(r.parameters) }

// Exports merges trees, whose references read the parameters.
func (r *Resolver) Exports(trees []*Tree) value.Value {
	return r.finish(r.root(new(value.NewString("exports")), trees))
}

// Text prints a template that is not among the parameters: a class name.
func (r *Resolver) Text(written value.Value, template expr.Template) string {
	r.naming = true
	c := r.newCell(nil, layer{key: new(value.NewString("classes")), written: &written})
	text, absent, _ := r.print(c, &c.first, template)
	r.reportAbsent(absent)
	return text
}

// Err returns the faults that were found so far.
func (r *Resolver) Err() error { return errors.Join(r.errs...) }

// Warnings returns the warnings so far.
func (r *Resolver) Warnings() []*diag.Diagnostic { return r.warnings }

func (r *Resolver) finish(root *cell) value.Value {
	if r.resolve(root) {
		r.total.Add(root.size)
		r.fits(root, r.total)
	}
	return root.value
}

// within runs one stage of the work on c, and records how it ended.
func (r *Resolver) within(c *cell, stage *progress, work func(*Resolver, *cell) bool) bool {
	if len(r.stack)+r.nesting >= model.MaxChain {
		r.refuse(r.stack[min(1, len(r.stack)-1)].cell, model.TooLong)
	}
	if r.stopped {
		return false
	}
	*stage = active
	r.stack = append(r.stack, frame{c, c.since})
	ok := work(r, c)
	r.stack = r.stack[:len(r.stack)-1]
	*stage = failed
	if ok {
		*stage = done
	}
	return ok
}

func (r *Resolver) revisit(c *cell, stage progress) bool {
	if stage == active {
		r.reportCycle(c)
	}
	return stage == done
}

// resolve gives c its final value and size, and reports whether that worked.
func (r *Resolver) resolve(c *cell) bool {
	switch {
	case c.resolved != fresh:
		return r.revisit(c, c.resolved)
	case !r.fold(c):
		return false
	case c.code == nil && c.target == nil && !c.isMerged():
		c.size, c.resolved = model.Measure(&c.value), done
		return r.fits(c, c.size)
	}
	return r.within(c, &c.resolved, (*Resolver).build)
}

func (r *Resolver) build(c *cell) bool {
	switch {
	case c.target != nil:
		ok := r.resolve(c.target)
		c.value, c.size = c.target.value, c.target.size
		return ok
	case c.value.Kind() == value.Map:
		return r.buildMap(c)
	case c.isMerged():
		return r.buildJoined(c)
	}
	return r.buildList(c)
}

func (r *Resolver) buildMap(c *cell) bool {
	count := r.count(c)
	if !r.spend(c, model.Size{Values: count}) {
		return false
	}
	entries, ok := make([]value.Entry, count), true
	if !c.isMerged() {
		copy(entries, c.value.Entries())
	}
	c.size = model.Size{Values: 1, Depth: 1}
	for i := 0; i < count && !r.stopped; i++ {
		if c.isMerged() {
			entries[i].Key = *c.members.cells[i].first.key
		}
		c.size.Text += len(entries[i].Key.Text())
		ok = r.buildMember(c, i, &entries[i].Value) && ok
	}
	c.value = c.code.share(value.NewMap(entries...).WithPosOf(c.value))
	return ok && !r.stopped
}

func (r *Resolver) buildList(c *cell) bool {
	if !r.spend(c, model.Size{Values: c.value.Len()}) {
		return false
	}
	items, ok := slices.Clone(c.value.Items()), true
	c.size = model.Size{Values: 1, Depth: 1}
	for i := 0; i < len(items) && !r.stopped; i++ {
		ok = r.buildMember(c, i, &items[i]) && ok
	}
	c.value = c.code.share(value.NewList(items...).WithPosOf(c.value))
	return ok && !r.stopped
}

// buildMember makes slot, which holds what was written, the final i-th member of c.
func (r *Resolver) buildMember(c *cell, i int, slot *value.Value) bool {
	if !c.isMerged() && c.code.member(i).code == nil {
		c.size.Nest(model.Measure(slot))
		return r.fits(c, c.size)
	}
	member := r.member(c, i)
	if !r.resolve(member) {
		return false
	}
	*slot = member.value
	c.size.Nest(member.size)
	return r.fits(member, c.size)
}

func (r *Resolver) buildJoined(c *cell) bool {
	ok := true
	c.size = model.Size{Values: 1}
	for _, part := range c.members.cells {
		if !r.resolve(part) {
			ok = false
			continue
		}
		c.size.Add(model.Size{Values: part.size.Values - 1, Text: part.size.Text, Depth: part.size.Depth})
		ok = r.fits(c, c.size) && ok
	}
	if !ok || !r.spend(c, model.Size{Values: c.members.length}) {
		return false
	}
	items := make([]value.Value, 0, c.members.length)
	for _, part := range c.members.cells {
		items = append(items, part.value.Items()...)
	}
	c.value = value.NewList(items...).WithPosOf(c.value)
	return true
}

package merge

import (
	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/value"
)

// A target with more cells than this is probably expanding aliases or references, and looks for twins.
const twinThreshold = 20_000

// fold merges the layers of c as far as its kind, and reports whether that worked.
func (r *Resolver) fold(c *cell) bool {
	if c.folded != fresh {
		return r.revisit(c, c.folded)
	}
	if c.first.next == nil && c.first.code == nil && c.first.from == nil {
		c.value, c.since, c.folded = *c.first.written, &c.first, done
		return true
	}
	return r.within(c, &c.folded, (*Resolver).foldLayers)
}

// folding is the state of foldLayers between two layers.
type folding struct {
	sources  []source // set once there are two lists or mappings to merge
	last     *layer
	constant *layer
	excused  []absence
}

func (r *Resolver) foldLayers(c *cell) bool {
	var f folding
	for l := &c.first; l != nil; l = l.next {
		r.stack[len(r.stack)-1].layer = l
		next, absent, ok := r.evaluate(c, l)
		if absent != nil && ok && l.next != nil && r.rules.IgnoreOverwrittenMissing && !model.IsContainer(c.value) {
			f.excused = append(f.excused, absent...)
		} else if absent != nil || !ok {
			return r.reportAbsent(absent)
		}
		if !r.apply(c, &f, source{next, l}) {
			return false
		}
	}
	if !model.IsContainer(c.value) {
		r.warnAbsent(f.excused)
		return true
	}
	if f.excused != nil {
		return r.reportAbsent(f.excused)
	}
	return r.settle(c, f.sources)
}

// apply folds one more layer into c.
func (r *Resolver) apply(c *cell, f *folding, next source) bool {
	if f.constant != nil {
		return !r.rules.StrictConstants || r.fail(r.changedConstant(c, f.constant, next.layer))
	}
	have, kind := c.value.Kind(), next.value.Kind()
	switch {
	case next.layer.mark == override || r.rules.replaces(c.value, next.value):
		c.operand, c.since, f.sources = next.operand, next.layer, nil
	case have == kind || kind == value.List && have != value.Map && r.rules.ListOverScalar:
		if have != kind {
			c.operand = operand{value: value.NewList(c.value).WithPosOf(c.value)}
		}
		if f.sources == nil {
			f.sources = r.sources.take(2)[:1]
			f.sources[0] = source{c.operand, c.since}
		}
		f.sources = append(f.sources, next)
		c.operand = operand{value: next.value}
	default:
		return r.fail(r.conflict(c, f.last, next))
	}
	f.last = next.layer
	if next.layer.mark == constant {
		f.constant = next.layer
	}
	return true
}

// replaces reports whether next takes the place of have.
func (rules *Rules) replaces(have, next value.Value) bool {
	switch {
	case have.IsNull():
		return true
	case !model.IsContainer(have):
		return !model.IsContainer(next) || next.Kind() == value.Map && rules.MapOverScalar
	case model.IsContainer(next):
		return false
	case next.IsNull() && rules.NullOverrides:
		return true
	case have.Kind() == value.Map:
		return rules.ScalarOverMap
	}
	return rules.ScalarOverList
}

// settle prepares the members of a folded list or mapping.
func (r *Resolver) settle(c *cell, sources []source) bool {
	if c.depth > codec.MaxDepth {
		return r.refuse(c, model.TooDeep)
	}
	if sources == nil && c.code != nil && c.code.repeats {
		sources = []source{{c.operand, c.since}}
	}
	if r.cells.count > twinThreshold && c.target == nil && r.shareTwin(c, sources) || sources == nil {
		return true
	}
	c.members = r.members.next()
	c.members.sources = sources
	return c.value.Kind() == value.Map || r.joinLists(c)
}

func (r *Resolver) joinLists(c *cell) bool {
	m := c.members
	m.cells = make([]*cell, len(m.sources))
	for i, s := range m.sources {
		part := r.newCell(c, layer{written: s.layer.written})
		part.operand, part.since, part.index, part.depth, part.folded = s.operand, &part.first, -1, c.depth, done
		m.cells[i] = part
		m.length += r.width(s)
	}
	return m.length <= codec.MaxValues || r.refuse(c, model.TooManyValues)
}

// A twin is a step in a trie of source lists.
type twin struct{ cell *cell }

type twinKey struct {
	before    *twin
	kind      value.Kind
	target    *cell
	container model.Identity
	code      *code
}

// shareTwin points c at an earlier cell that has the same sources, if there is one. Every reference
// starts at the root, so the two are equal, and work stays in proportion to what was written.
func (r *Resolver) shareTwin(c *cell, sources []source) bool {
	if sources == nil {
		sources = []source{{operand: c.operand}}
	}
	if r.twins == nil {
		r.twins = map[twinKey]*twin{}
	}
	var step *twin
	for _, s := range sources {
		key := twinKey{before: step, code: s.code}
		switch {
		case s.target != nil:
			key.target = s.target
		case s.value.Len() > 0:
			key.container = model.IdentityOf(s.value)
		default:
			key.kind = s.value.Kind()
		}
		if step = r.twins[key]; step == nil {
			step = &twin{}
			r.twins[key] = step
		}
	}
	if step.cell == nil {
		step.cell = c
		return false
	}
	c.code, c.target = nil, step.cell
	return true
}

package tree

import (
	"slices"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/pkg/value"
)

// history is nil unless the Resolver is tracing.
func (t Term) history() []model.Layer {
	if t.code == nil {
		return nil
	}
	return t.code.history
}

func (t Term) withHistory(history []model.Layer) Term {
	if history == nil {
		return t
	}
	traced := &code{history: history}
	if t.code != nil {
		traced.expr, traced.members, traced.broken = t.code.expr, t.code.members, t.code.broken
	}
	return Term{t.value, traced}
}

// historyOf returns the layers of a member, which are its own line if nothing has happened to it.
func historyOf(key *value.Value, t Term) []model.Layer {
	if history := t.history(); history != nil {
		return history
	}
	return []model.Layer{{Pos: placeOf(key, t.value), Written: t.value, Effect: model.Used}}
}

func (n *Node) setHistory(history []model.Layer) {
	n.Term = n.withHistory(history)
	n.parent.touch()
}

func isInForce(l model.Layer) bool { return l.Effect == model.Used || l.Effect == model.Merged }

// recordMerge gives result the layers of old and then those of next, with the effect that their meeting had.
func (r *Resolver) recordMerge(result, old *Node, key *value.Value, next Term, effect model.Effect) {
	if !r.tracing {
		return
	}
	earlier, later := len(old.history()), historyOf(key, next)
	history := slices.Concat(old.history(), later)
	for i, l := range history {
		switch {
		case !isInForce(l):
		case effect == model.Overridden && i < earlier:
			history[i].Effect, history[i].By = effect, later[slices.IndexFunc(later, isInForce)].Pos
		case effect == model.Merged || effect == model.Ignored && i >= earlier:
			history[i].Effect = effect
		}
	}
	result.setHistory(history)
}

// trace returns the references that the expression n itself follows during read.
func (r *Resolver) trace(n *Node, read func()) []model.Reference {
	outer, outerReferences := r.traced, r.references
	if r.tracing {
		r.traced, r.references = n, nil
	}
	read()
	references := r.references
	r.traced, r.references = outer, outerReferences
	return references
}

// readTraced is read for an evaluation that counts, whose references go into the history of n.
func (r *Resolver) readTraced(n *Node) (o Operand, err error) {
	if !r.tracing {
		return r.read(n)
	}
	n.addReferences(r.trace(n, func() { o, err = r.read(n) }))
	return o, err
}

// note tells trace where a path in e led.
func (r *Resolver) note(at *Node, e *expr.Node, t *trail, defaulted bool) {
	if at == r.traced && t.start != nil {
		reference := model.Reference{Written: e.Written, Path: append(r.destination(t.start), t.keys...), Defaulted: defaulted}
		reference.Found = t.outcome == found || t.outcome == stillOpen && t.reached == len(t.keys)-1
		r.references = append(r.references, reference)
	}
}

// destination is the path of n, or the one that it will have once the result of a merge is stored.
func (r *Resolver) destination(n *Node) []string {
	for above := n; above != nil; above = above.parent {
		if caller := r.callers[above]; caller != nil {
			return append(r.destination(caller), n.path()[len(above.path()):]...)
		}
	}
	return n.path()
}

// addReferences adds those that are new to the layer that gave n its expression.
func (n *Node) addReferences(references []model.Reference) {
	history := slices.Clone(n.history())
	for i, l := range slices.Backward(history) {
		if !isInForce(l) {
			continue
		}
		for _, ref := range references {
			if !slices.ContainsFunc(history[i].References, func(known model.Reference) bool { return slices.Equal(known.Path, ref.Path) }) {
				history[i].References = append(slices.Clip(history[i].References), ref)
			}
		}
		n.setHistory(history)
		return
	}
}

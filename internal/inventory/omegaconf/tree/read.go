package tree

import (
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A memo is what an expression gave. Without it, a chain of references that points forwards takes quadratic time.
//
// It is kept only for a final scalar that paths alone led to. Settling stores just what reading gives,
// so it cannot alter such a result; every other change starts a new epoch.
type memo struct {
	value value.Value
	epoch int
}

// read evaluates n once, where it stands, if it is an expression. It stores nothing.
func (r *Resolver) read(n *Node) (Operand, error) {
	switch {
	case n.isContainer():
		return Operand{Live: n}, nil
	case n.code != nil && n.code.broken:
		return Operand{}, errBroken
	case !n.isExpression():
		return Operand{Value: n.value}, nil
	case n.memo != nil && n.memo.epoch == r.epoch && n != r.traced:
		return Operand{Value: n.memo.value}, nil
	case n.reading:
		return Operand{}, r.cycle(n)
	}
	volatile := r.volatile
	n.reading, r.stack = true, append(r.stack, n)
	o, err := r.evaluate(n, n.code.expr)
	n.reading, r.stack = false, r.stack[:len(r.stack)-1]
	switch {
	case err != nil:
		r.giveUp(n, err)
	case isUnset(o.Value) || strings.Contains(o.Value.Text(), expr.Open):
		r.volatile++
	case len(r.stack) > 0 && r.volatile == volatile && !o.isContainer():
		n.memo = &memo{o.Value, r.epoch}
	}
	return o, err
}

// giveUp marks n if err fails the target, so that nothing evaluates it again.
func (r *Resolver) giveUp(n *Node, err error) {
	if r.catchers == 0 && !errors.Is(err, errUnset) {
		n.set(Term{n.value, &code{broken: true}})
	}
}

// attempt reads n, if that is possible yet. It leaves no warning.
func (r *Resolver) attempt(n *Node) (o Operand, ok bool) {
	warnings := len(r.warnings)
	r.catchers++
	o, err := r.read(n)
	r.catchers--
	r.warnings = r.warnings[:warnings]
	return o, err == nil
}

// evaluate works out e, which is a part of the expression at.
func (r *Resolver) evaluate(at *Node, e *expr.Node) (Operand, error) {
	if e.Kind == expr.Literal {
		return Operand{Value: e.Value}, nil
	}
	if err := r.enter(at); err != nil {
		return Operand{}, err
	}
	defer r.leave()
	switch e.Kind {
	case expr.Text:
		return r.join(at, e.Parts, r.print)
	case expr.Reference:
		return r.reference(at, e)
	case expr.Call:
		return r.call(at, e)
	}
	args, err := r.evaluateAll(at, e.Args)
	switch {
	case err != nil:
		return Operand{}, err
	case e.Kind == expr.List:
		return PlainList(args), nil
	}
	return PlainMap(e.Keys, args), nil
}

func (r *Resolver) evaluateAll(at *Node, all []*expr.Node) ([]Operand, error) {
	operands := make([]Operand, len(all))
	for i, e := range all {
		var err error
		if operands[i], err = r.evaluate(at, e); err != nil {
			return nil, err
		}
	}
	return operands, r.work(at, len(all))
}

// join evaluates parts, and puts together the text that spell gives for each.
func (r *Resolver) join(at *Node, parts []*expr.Node, spell func(*Node, Operand) (string, error)) (Operand, error) {
	pieces, length := make([]string, 0, 8), 0
	for _, part := range parts {
		o, err := r.evaluate(at, part)
		if err != nil {
			return Operand{}, err
		}
		piece, err := spell(at, o)
		if err != nil {
			return Operand{}, err
		}
		pieces, length = append(pieces, piece), length+len(piece)
	}
	if err := r.spendText(at, length); err != nil {
		return Operand{}, err
	}
	return Operand{Value: value.NewString(strings.Join(pieces, "")).WithPosOf(at.value)}, nil
}

// paste returns the path or the name of e, with its inner interpolations evaluated.
func (r *Resolver) paste(at *Node, e *expr.Node) (string, error) {
	pasted, err := r.join(at, e.Parts, func(at *Node, o Operand) (string, error) {
		if o.Kind() != value.String && o.Kind() != value.Int {
			return "", r.unresolved(at, e, "an inner interpolation gives %s, and must give a string", model.Article(o.Kind())).
				WithHint("put quotes around the value that it names")
		}
		return r.print(at, o)
	})
	return pasted.Value.Text(), err
}

// unresolved is the error for the reference or call e.
func (r *Resolver) unresolved(at *Node, e *expr.Node, why string, args ...any) *diag.Diagnostic {
	return r.fault(at, "cannot resolve %s in %s: "+why, append([]any{schema.Excerpt(e.Written), at.name()}, args...)...).About(e.Written)
}

package merge

import (
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An absence is a reference that leads nowhere. Whether that is an error depends on the later layers.
type absence struct {
	owner   *cell
	layer   *layer
	written string
	path    []string
	reached int   // how many parts of the path exist
	last    *cell // where they lead
}

// evaluate follows the references of one layer of c. If ok is false, a fault has been reported.
func (r *Resolver) evaluate(c *cell, l *layer) (result operand, absent []absence, ok bool) {
	switch {
	case l.from != nil:
		ok = r.fold(l.from)
		return l.from.asOperand(), nil, ok
	case l.code == nil || l.code.template == nil:
		return operand{value: *l.written, code: l.code}, nil, true
	case len(l.code.template) == 1:
		return r.evaluatePart(c, l, &l.code.template[0])
	}
	text, absent, ok := r.print(c, l, l.code.template)
	if absent != nil || !ok {
		return operand{}, absent, ok
	}
	return operand{value: value.NewString(text).WithPosOf(*l.written)}, nil, true
}

func (c *cell) asOperand() operand {
	if model.IsContainer(c.value) {
		return operand{value: c.value, target: c.actual()}
	}
	return operand{value: c.value}
}

func (r *Resolver) evaluatePart(c *cell, l *layer, part *expr.Part) (operand, []absence, bool) {
	switch ref := part.Reference; {
	case ref == nil:
		return r.query(c, l, part.Query)
	case ref.Inner == nil:
		return r.lookUp(c, l, ref.Written, ref.Lookup, nil)
	default:
		r.nesting++
		result, absent, ok := r.nested(c, l, ref)
		r.nesting--
		return result, absent, ok
	}
}

// nested follows a reference that holds others. A missing inner reference is never excused.
func (r *Resolver) nested(c *cell, l *layer, ref *expr.Reference) (operand, []absence, bool) {
	last := len(ref.Inner) - 1
	head, absent, ok := r.print(c, l, ref.Inner[:last])
	if absent != nil || !ok {
		return operand{}, nil, r.reportAbsent(absent)
	}
	if path, rest, cut := strings.Cut(head, expr.DefaultMark); cut && rest == "" && !ref.Inner[last].IsText() {
		fallback, absent, ok := r.evaluatePart(c, l, &ref.Inner[last])
		if absent != nil || !ok {
			return operand{}, nil, r.reportAbsent(absent)
		}
		return r.lookUp(c, l, ref.Written, expr.Lookup{Path: r.rules.SplitPath(path)}, &fallback)
	}
	tail, absent, ok := r.print(c, l, ref.Inner[last:])
	if absent != nil || !ok {
		return operand{}, nil, r.reportAbsent(absent)
	}
	return r.lookUp(c, l, ref.Written, r.rules.ParseLookup(head+tail), nil)
}

// lookUp follows a path from the root. A default that is itself a reference comes as fallback.
func (r *Resolver) lookUp(c *cell, l *layer, written string, lookup expr.Lookup, fallback *operand) (operand, []absence, bool) {
	at := r.parameters
	for i, part := range lookup.Path {
		next := r.child(at, part)
		if next == nil {
			defaulted := at.value.Kind() == value.Map && (fallback != nil || lookup.Default != nil)
			r.note(written, lookup.Path, nil, defaulted)
			switch {
			case !defaulted:
				return operand{}, []absence{{c, l, written, lookup.Path, i, at}}, true
			case fallback != nil:
				return *fallback, nil, true
			}
			return r.parseDefault(l, written, lookup)
		}
		if at = next; !r.fold(at) {
			return operand{}, nil, false
		}
	}
	r.note(written, lookup.Path, at, false)
	return at.asOperand(), nil, true
}

func (r *Resolver) parseDefault(l *layer, written string, lookup expr.Lookup) (operand, []absence, bool) {
	v, err := lookup.Default()
	if err != nil {
		problem := diag.Errorf(l.written.Pos(), "the default of %s is not valid YAML: %s", schema.Excerpt(written), diag.All(err)[0].Message).About(written)
		return operand{}, nil, r.fail(problem.WithHint("put the default in quotes, and write " + r.rules.Escape + r.rules.RefClose + " for a brace inside it"))
	}
	return operand{value: model.Placed(v, l.written)}, nil, true
}

// print joins the parts of a template, each as Python's str() gives it.
func (r *Resolver) print(c *cell, l *layer, template expr.Template) (text string, absent []absence, ok bool) {
	start, length, ok := len(r.pieces), 0, true
	for i := range template {
		piece := template[i].Text
		if !template[i].IsText() {
			result, missing, fine := r.evaluatePart(c, l, &template[i])
			if absent = append(absent, missing...); fine && missing == nil {
				piece, fine = r.str(c, &result)
			}
			ok = ok && fine
		}
		r.pieces = append(r.pieces, piece)
		length += len(piece)
	}
	if ok = ok && r.spend(c, model.Size{Text: length}); ok {
		text = strings.Join(r.pieces[start:], "")
	}
	r.pieces = r.pieces[:start]
	return text, absent, ok
}

func (r *Resolver) str(c *cell, o *operand) (string, bool) {
	if !model.IsContainer(o.value) {
		return pyfmt.Str(o.value), true
	}
	if o.target == nil {
		return r.repr(c, o.value, model.Measure(&o.value))
	}
	if text, ok := r.printed[o.target]; ok {
		return text, true
	}
	if !r.resolve(o.target) {
		return "", false
	}
	text, ok := r.repr(c, o.target.value, o.target.size)
	if ok {
		if r.printed == nil {
			r.printed = map[*cell]string{}
		}
		r.printed[o.target] = text
	}
	return text, ok
}

// repr prints a list or mapping of size s. Escapes can make that several times as long as the text in it.
func (r *Resolver) repr(c *cell, container value.Value, s model.Size) (string, bool) {
	if !r.spend(c, model.Size{Values: s.Values}) {
		return "", false
	}
	// The text is held twice: here, and in the string that it becomes a part of.
	text, ok := pyfmt.ReprWithin(container, (codec.MaxTextBytes-r.built.Text)/2)
	if !ok {
		return "", r.refuse(c, model.TooMuchText)
	}
	if r.rules.PrintJSON {
		text = compactJSON(container)
	}
	return text, r.spend(c, model.Size{Text: len(text)})
}

func (r *Resolver) query(c *cell, l *layer, q *expr.Query) (operand, []absence, bool) {
	if r.ask == nil {
		return operand{}, nil, r.fail(r.misplacedQuery(c, l))
	}
	wanted := make([]value.Value, len(q.Tests))
	for i, test := range q.Tests {
		if wanted[i] = test.Literal; test.Self == nil {
			continue
		}
		written := "self" + r.rules.Delimiter + strings.Join(test.Self, r.rules.Delimiter)
		self, absent, ok := r.lookUp(c, l, written, expr.Lookup{Path: test.Self}, nil)
		switch {
		case absent != nil || !ok:
			return operand{}, absent, ok
		case self.value.IsNull():
			return operand{}, nil, r.fail(diag.Errorf(l.written.Pos(), "the query in %s compares with %s, which is null", c.name(), written).About(written))
		case self.target == nil:
			wanted[i] = self.value
		case r.resolve(self.target):
			wanted[i] = self.target.value
		default:
			return operand{}, nil, false
		}
	}
	answer, err := r.ask(q, wanted)
	if err != nil {
		r.failedQuery(c, l, err)
		return operand{}, nil, false
	}
	return operand{value: answer.WithPosOf(*l.written)}, nil, true
}

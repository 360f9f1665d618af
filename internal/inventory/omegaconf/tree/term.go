// Package tree merges the parameters of an omegaconf inventory and evaluates their expressions.
//
// Results depend on the order of evaluation, so a Resolver follows OmegaConf step by step on a tree that it changes.
// That tree is a thin layer of Nodes over Terms, which never change and which targets share. A Node is made only
// where work is done, and a copy of any subtree is its Term.
package tree

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Term is a value with its expressions parsed. The zero Term is null.
type Term struct {
	value value.Value
	code  *code
}

// code is the work that a value needs. It is nil for one that holds no expression.
type code struct {
	expr      *expr.Node // of a string
	members   []*code    // of a list or mapping: one for each item or entry, or none
	broken    bool       // its fault has been reported
	history   []model.Layer
	precedent model.Precedent
}

// Literal returns a Term that holds no expression, whatever its text looks like.
func Literal(v value.Value) Term { return Term{value: v} }

func (t Term) isExpression() bool { return t.code != nil && t.code.expr != nil }

func (t Term) isUnset() bool { return isUnset(t.value) }

func isUnset(v value.Value) bool { return v.Kind() == value.String && v.Text() == model.Unset }

func (t Term) memberCode(i int) *code {
	if t.code == nil || t.code.members == nil {
		return nil
	}
	return t.code.members[i]
}

// at returns the key, if t is a mapping, and the value of its i-th member.
func (t Term) at(i int) (*value.Value, Term) {
	if t.value.Kind() == value.List {
		return nil, Term{t.value.Items()[i], t.memberCode(i)}
	}
	entry := &t.value.Entries()[i]
	return &entry.Key, Term{entry.Value, t.memberCode(i)}
}

// A builder puts a list or mapping together.
type builder struct {
	length  int
	items   []value.Value
	entries []value.Entry
	codes   []*code
}

func newBuilder(kind value.Kind, length int) builder {
	if kind == value.List {
		return builder{length: length, items: make([]value.Value, 0, length)}
	}
	return builder{length: length, entries: make([]value.Entry, 0, length)}
}

func (b *builder) add(key *value.Value, t Term) {
	if t.code != nil {
		if b.codes == nil {
			b.codes = make([]*code, b.length)
		}
		b.codes[len(b.items)+len(b.entries)] = t.code
	}
	if b.items != nil {
		b.items = append(b.items, t.value)
	} else {
		b.entries = append(b.entries, value.Entry{Key: *key, Value: t.value})
	}
}

func (b *builder) term(at value.Value) (t Term) {
	if b.items != nil {
		t.value = value.NewList(b.items...).WithPosOf(at)
	} else {
		t.value = value.NewMap(b.entries...).WithPosOf(at)
	}
	if b.codes != nil {
		t.code = &code{members: b.codes}
	}
	return t
}

// Compile parses the expressions in the parameters of a file. Keys become strings, and dates the text that was written.
func Compile(parameters value.Value) (Term, error) {
	c := compiler{}
	return c.compile(parameters), errors.Join(c.errs...)
}

type compiler struct {
	errs []error
	done map[model.Identity]Term // so that an alias is compiled once
}

func (c *compiler) compile(v value.Value) Term {
	if v.Len() > 0 {
		return c.container(v)
	}
	t, err := parse(withoutDate(v))
	if err != nil && len(c.errs) < model.MaxErrors {
		c.errs = append(c.errs, diag.Errorf(v.Pos(), "cannot read %s: %w", schema.Excerpt(err.Written), err).WithHint(err.Hint))
	}
	return t
}

func withoutDate(v value.Value) value.Value {
	if v.Kind() == value.Date || v.Kind() == value.Timestamp {
		return value.NewString(cmp.Or(v.Spelling(), v.Text())).WithPosOf(v)
	}
	return v
}

func parse(scalar value.Value) (Term, *expr.Error) {
	if scalar.Kind() != value.String || !strings.Contains(scalar.Text(), expr.Open) {
		return Term{value: scalar}, nil
	}
	parsed, err := expr.Parse(scalar.Text())
	return Term{scalar, &code{expr: parsed}}, err
}

func (c *compiler) container(v value.Value) Term {
	if t, known := c.done[model.IdentityOf(v)]; known {
		return Term{t.value.WithPosOf(v), t.code}
	}
	written := Literal(withStringKeys(v))
	t, same := written, true
	var b builder
	for i := range written.value.Len() {
		key, member := written.at(i)
		compiled := c.compile(member.value)
		if same && compiled != member {
			b, same = newBuilder(v.Kind(), written.value.Len()), false
			for j := range i {
				b.add(written.at(j))
			}
		}
		if !same {
			b.add(key, compiled)
		}
	}
	if !same {
		t = b.term(v)
	}
	if t != Literal(v) {
		if c.done == nil {
			c.done = map[model.Identity]Term{}
		}
		c.done[model.IdentityOf(v)] = t
	}
	return t
}

func withStringKeys(v value.Value) value.Value {
	if !slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return e.Key.Kind() != value.String }) {
		return v
	}
	var m mapping
	for _, entry := range v.Entries() {
		m.set(model.StringKey(entry.Key), Operand{Value: entry.Value})
	}
	return m.operand().Value.WithPosOf(v)
}

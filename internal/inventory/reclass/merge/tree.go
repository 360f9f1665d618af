// Package merge folds the parameters of a target's files into one tree and resolves its references.
//
// Each file is compiled once, into a Tree that targets share. A Resolver then works lazily, key
// by key. It folds a key's layers only as far as their kind and their keys when a path passes
// through, and builds a value only when that is needed, so the order of keys never matters.
// A subtree that has one layer and no reference is never copied.
package merge

import (
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Rules are the options of reclass-config.yml that concern merging.
type Rules struct {
	expr.Syntax
	OverridePrefix, ConstantPrefix string

	ScalarOverMap, ScalarOverList bool
	MapOverScalar, ListOverScalar bool
	NullOverrides                 bool
	StrictConstants               bool
	IgnoreOverwrittenMissing      bool

	PrintJSON bool // a list or mapping inside a string is JSON, as in reclass-rs
}

// DefaultRules returns the rules of an inventory that changes nothing.
func DefaultRules() Rules {
	return Rules{
		Syntax: expr.DefaultSyntax(), OverridePrefix: "~", ConstantPrefix: "=",
		NullOverrides: true, StrictConstants: true, IgnoreOverwrittenMissing: true,
	}
}

// A Tree is the parameters or the exports of one file.
type Tree struct {
	written value.Value // keys are strings without their prefix, and escapes are gone
	code    *code
}

// code is the work that a written value needs. It is nil for a value that is final.
type code struct {
	template  expr.Template // of a string
	members   []member      // of a list or mapping: one for each item or entry
	repeats   bool          // two keys, such as a and ~a, became one
	precedent model.Precedent
}

type member struct {
	code *code
	mark mark
}

type mark uint8

const (
	unmarked mark = iota
	override
	constant
)

func (c *code) member(i int) member {
	if c == nil {
		return member{}
	}
	return c.members[i]
}

// share returns what a container with this code resolved to, as a value that other targets may hold too.
func (c *code) share(container value.Value) value.Value {
	if c == nil {
		return container
	}
	return c.precedent.Share(container)
}

// Literal returns a tree that holds no reference or prefix, whatever its text looks like.
func Literal(mapping value.Value) *Tree { return &Tree{written: mapping} }

// Compile parses the references and key prefixes in a mapping.
func Compile(mapping value.Value, rules *Rules) (*Tree, error) {
	c := compiler{rules: rules}
	tree := c.compile(mapping, false)
	return &tree, errors.Join(c.errs...)
}

type compiler struct {
	rules *Rules
	errs  []error
	done  map[visit]Tree // so that an alias is compiled once
}

type visit struct {
	container model.Identity
	inList    bool
}

func (c *compiler) compile(v value.Value, inList bool) Tree {
	if v.Kind() == value.String && c.rules.Mentions(v.Text()) {
		return c.text(v)
	}
	if v.Len() == 0 {
		return Tree{written: v}
	}
	key := visit{model.IdentityOf(v), inList}
	tree, known := c.done[key]
	if known {
		return Tree{tree.written.WithPosOf(v), tree.code}
	}
	if v.Kind() == value.List {
		tree = c.list(v)
	} else {
		tree = c.mapping(v, inList)
	}
	if tree != (Tree{written: v}) {
		if c.done == nil {
			c.done = map[visit]Tree{}
		}
		c.done[key] = tree
	}
	return tree
}

func (c *compiler) text(v value.Value) Tree {
	template, err := c.rules.Parse(v.Text())
	if err != nil && len(c.errs) < model.MaxErrors {
		c.errs = append(c.errs, diag.Errorf(v.Pos(), "%w", err).WithHint(err.Hint))
	}
	if len(template) == 1 && template[0].IsText() {
		return Tree{written: value.NewString(template[0].Text).WithPosOf(v)}
	}
	return Tree{v, &code{template: template}}
}

func (c *compiler) list(v value.Value) Tree {
	tree := Tree{written: v}
	var changed []value.Value
	for i, item := range v.Items() {
		child := c.compile(item, true)
		tree.setMember(i, member{code: child.code})
		if !value.Same(child.written, item) {
			if changed == nil {
				changed = slices.Clone(v.Items())
			}
			changed[i] = child.written
		}
	}
	if changed != nil {
		tree.written = value.NewList(changed...).WithPosOf(v)
	}
	return tree
}

func (c *compiler) mapping(v value.Value, inList bool) Tree {
	tree := Tree{written: v}
	var changed []value.Entry
	for i, entry := range v.Entries() {
		child := c.compile(entry.Value, inList)
		key, mark := entry.Key, unmarked
		if !inList {
			key, mark = c.key(key)
		}
		tree.setMember(i, member{child.code, mark})
		if !value.Same(child.written, entry.Value) || !value.Same(key, entry.Key) {
			if changed == nil {
				changed = slices.Clone(v.Entries())
			}
			changed[i] = value.Entry{Key: key, Value: child.written}
		}
	}
	if changed != nil {
		tree.written = value.NewMap(changed...).WithPosOf(v)
		if !inList && repeatsKey(changed) {
			tree.needCode().repeats = true
		}
	}
	return tree
}

func (c *compiler) key(key value.Value) (value.Value, mark) {
	if name, ok := strings.CutPrefix(key.Text(), c.rules.OverridePrefix); ok {
		return value.NewString(name).WithPosOf(key), override
	}
	if name, ok := strings.CutPrefix(key.Text(), c.rules.ConstantPrefix); ok {
		return value.NewString(name).WithPosOf(key), constant
	}
	return model.StringKey(key), unmarked
}

func repeatsKey(entries []value.Entry) bool {
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		seen[entry.Key.Text()] = true
	}
	return len(seen) < len(entries)
}

func (t *Tree) setMember(i int, m member) {
	if m != (member{}) {
		t.needCode().members[i] = m
	}
}

func (t *Tree) needCode() *code {
	if t.code == nil {
		t.code = &code{members: make([]member, t.written.Len())}
	}
	return t.code
}

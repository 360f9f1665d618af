package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Call is one use of a resolver, with its arguments evaluated.
type Call struct {
	Name string
	Args []Operand
	Node *Node // the value that holds the call

	r *Resolver
	e *expr.Node
}

// A builtin is a resolver that comes with purser.
type builtin struct {
	name, usage string
	least, most int
	run         func(*Call) (Operand, error)
}

const unbounded = math.MaxInt

func builtins() [31]builtin {
	null := func(*Call) (Operand, error) { return Operand{}, nil }
	return [...]builtin{
		{"key", "", 0, 0, func(c *Call) (Operand, error) { return Operand{Value: c.Node.Key()}, nil }},
		{"parentkey", "", 0, 0, func(c *Call) (Operand, error) { return Operand{Value: c.Node.parent.Key()}, nil }},
		{"fullkey", "", 0, 0, func(c *Call) (Operand, error) { return text(c.Node.FullKey()), nil }},
		{"filename", "", 0, 0, null},
		{"parent_filename", "", 0, 0, null},
		{"path", "", 0, 0, null},
		{"parent_path", "", 0, 0, null},
		{"escape", "TEXT", 1, 1, (*Call).escape},
		{"if", "CONDITION,VALUE", 2, 2, (*Call).choose},
		{"ifelse", "CONDITION,VALUE,OTHER", 3, 3, (*Call).choose},
		{"not", "VALUE", 1, 1, func(c *Call) (Operand, error) { return boolean(!c.Args[0].isTrue()), nil }},
		{"and", "", 0, unbounded, (*Call).all},
		{"or", "", 0, unbounded, func(c *Call) (Operand, error) { return boolean(slices.ContainsFunc(c.Args, Operand.isTrue)), nil }},
		{"equal", "", 0, unbounded, (*Call).equal},
		{"add", "A,B", 2, 2, (*Call).add},
		{"merge", "A,B,...", 1, unbounded, func(c *Call) (Operand, error) { return c.merged(c.Args, appendAll) }},
		{"list", "VALUE", 1, 1, (*Call).list},
		{"dict", "[${a},${b}]", 1, 1, (*Call).dict},
		{"access", "KEY,...", 0, unbounded, (*Call).access},
		{"default", "PATH,...,VALUE", 1, unbounded, (*Call).fallback},
		{"relpath", "PATH", 1, 1, (*Call).relpath},
		{"yaml", "PATH", 1, 1, (*Call).yaml},
		{"from_file", "FILE", 1, 1, (*Call).fromFile},
		{"write", "TO,FROM", 2, 2, (*Call).write},
		{"oc.select", "PATH[,DEFAULT]", 1, 2, (*Call).selectOr},
		{"oc.env", "NAME[,DEFAULT]", 1, 2, (*Call).env},
		{"oc.decode", "TEXT", 1, 1, (*Call).decode},
		{"oc.create", "VALUE", 1, 1, func(c *Call) (Operand, error) { return c.created(c.Args[0], c.Node.parent) }},
		{"oc.dict.keys", "PATH", 1, 1, (*Call).dictKeys},
		{"oc.dict.values", "PATH", 1, 1, (*Call).dictValues},
		{"oc.deprecated", "PATH[,MESSAGE]", 1, 2, (*Call).deprecated},
	}
}

func findBuiltin(name string) (builtin, bool) {
	for _, b := range builtins() {
		if b.name == name {
			return b, true
		}
	}
	return builtin{}, false
}

// IsBuiltin reports whether purser has a resolver of that name.
func IsBuiltin(name string) bool {
	_, ok := findBuiltin(name)
	return ok
}

func (r *Resolver) call(at *Node, e *expr.Node) (o Operand, err error) {
	c := &Call{Name: e.Name, Node: at, r: r, e: e}
	if e.Parts != nil {
		if c.Name, err = r.paste(at, e); err != nil {
			return o, err
		}
	}
	if c.Args, err = r.evaluateAll(at, e.Args); err != nil {
		return o, err
	}
	r.volatile++
	if o, custom, err := r.host.Custom(c); custom || err != nil {
		return o, cmp.Or(r.fatal, err)
	}
	b, ok := findBuiltin(c.Name)
	switch {
	case !ok:
		return o, c.Errorf("there is no resolver %q", schema.Excerpt(c.Name)).WithHint(c.unknownHint())
	case len(c.Args) < b.least || len(c.Args) > b.most:
		return o, c.Errorf("%s does not take %d arguments", c.Name, len(c.Args))
	}
	return b.run(c)
}

func (c *Call) unknownHint() string {
	if !c.r.wantsHints() {
		return ""
	}
	if c.r.root.find(c.Name) >= 0 {
		return fmt.Sprintf("the keys of a path are separated by dots: write %s; --migrate rewrites a reclass inventory",
			schema.Excerpt(strings.ReplaceAll(c.e.Written, ":", ".")))
	}
	if model.IsVariableName(c.Name) {
		return "if it is meant for a shell, write ${escape:" + schema.Excerpt(strings.TrimPrefix(c.e.Written, expr.Open))
	}
	names := c.r.host.CustomNames()
	for _, b := range builtins() {
		if names = append(names, b.name); b.name == "oc."+c.Name {
			return suggest.Meant(b.name)
		}
	}
	return cmp.Or(suggest.Hint(c.Name, names), "the keys of a path are separated by dots; a resolver of your own goes in the inventory's resolvers.py")
}

// Context ends when the target is no longer wanted.
func (c *Call) Context() context.Context { return c.r.ctx }

// Errorf returns an error that names the call and its place.
func (c *Call) Errorf(format string, args ...any) *diag.Diagnostic {
	problem := c.r.unresolved(c.Node, c.e, format, args...)
	if b, ok := findBuiltin(c.Name); ok {
		problem.Hint = fmt.Sprintf("write ${%s:%s}; quote an argument that holds a comma, or looks like a number and is text", b.name, b.usage)
	}
	return problem
}

// Unknowable returns the error that makes the calling value ???.
func (c *Call) Unknowable() error { return c.Errorf("its result %w", errUnset) }

// Report adds a warning or a note to the target's.
func (c *Call) Report(d *diag.Diagnostic) { c.r.warn(d) }

func (c *Call) warnf(format string, args ...any) {
	c.Report(diag.Warningf(c.Node.value.Pos(), format, args...).About(c.e.Written))
}

// Catching runs work on the tree whose fault the resolver may deal with.
func (c *Call) Catching(work func() error) error { return c.r.catching(work) }

// needs is the error for an argument of the wrong type.
func (c *Call) needs(wanted string, got Operand) error {
	return c.Errorf("%s needs %s, and got %s", c.Name, wanted, model.Article(got.Kind()))
}

// text returns the i-th argument, which must be a string.
func (c *Call) text(i int) (string, error) {
	if c.Args[i].Kind() != value.String {
		return "", c.needs("a string", c.Args[i])
	}
	return c.Args[i].Value.Text(), nil
}

// An absence is the fault of a call that asked for a key which is absent or holds ???.
type absence struct{ call *Call }

func (absence) Error() string { return "has no value for the key" }

// IsAbsent reports whether err is from this call's Child, for a key without a value.
func (c *Call) IsAbsent(err error) bool { return errors.Is(err, absence{c}) }

// Child reads one member of a live list or mapping. An integer counts from the end of a list if it is negative.
func (c *Call) Child(container *Node, key value.Value) (Operand, error) {
	i := index(key, container.Len())
	if container.Kind() == value.Map {
		i = container.findKey(key)
	}
	if i < 0 || c.r.member(container, i).isUnset() {
		problem := c.Errorf("%s %w %s", container.name(), absence{c}, schema.Excerpt(pyfmt.Repr(key)))
		return Operand{}, problem.WithHint(cmp.Or(suggest.Hint(key.Text(), container.keyNames()), "define it, and not as ???"))
	}
	return c.r.read(c.r.member(container, i))
}

// index returns the item that key names in a list of that length, or -1.
func index(key value.Value, length int) int { return model.Index(key.Digits(), length) }

// children reads every member of a live or plain list or mapping.
func (c *Call) children(o Operand) (keys []value.Value, members []Operand, err error) {
	if o.Live == nil {
		for i := range o.Value.Len() {
			key, member := o.Part(i)
			if members = append(members, member); key != nil {
				keys = append(keys, *key)
			}
		}
		return keys, members, c.r.work(c.Node, len(members))
	}
	keys, members = o.Live.Keys(), make([]Operand, o.Live.Len())
	for i := 0; i < min(len(members), o.Live.Len()) && err == nil; i++ {
		members[i], err = c.Child(o.Live, c.r.member(o.Live, i).Key())
	}
	return keys, members, cmp.Or(err, c.r.work(c.Node, len(members)))
}

package tree

import (
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// seek follows the path in the i-th argument, whose leading dots start at from.
// A key that is not there is no error, and shows in the trail.
func (c *Call) seek(i int, from *Node) (trail, error) {
	path, err := c.text(i)
	if err != nil {
		return trail{}, err
	}
	return c.seekPath(from, expr.ParsePath(path))
}

func (c *Call) seekPath(from *Node, path expr.Path) (trail, error) {
	t, err := c.r.follow(from, path)
	c.r.note(c.Node, c.e, &t, !t.hasValue() && c.Name == "oc.select")
	if err == nil && (t.outcome == badIndex || t.outcome == aboveRoot) {
		err = c.r.lost(c.Node, c.e, &t)
	}
	return t, err
}

func (t *trail) hasValue() bool { return t.outcome == found && !isUnset(t.last.Value) }

// require is seek for a path that must lead to a live value of one of these kinds.
func (c *Call) require(from *Node, wanted string, kinds ...value.Kind) (*Node, error) {
	t, err := c.seek(0, from)
	switch {
	case err != nil:
		return nil, err
	case t.outcome == stillOpen:
		return nil, c.Errorf("%s is still %s", t.node.name(), model.Unset)
	case t.outcome != found:
		return nil, c.r.lost(c.Node, c.e, &t)
	case t.last.Live == nil && t.last.isContainer():
		return nil, c.Errorf("%s is the result of a resolver, and is not stored yet", t.node.name()).WithHint("move it above this key")
	case !slices.Contains(kinds, t.last.Kind()):
		return nil, c.needs("the path of "+wanted, t.last)
	}
	return t.last.Live, nil
}

// Select is OmegaConf.select: every path starts at from.
func (c *Call) Select(from *Node, path string) (o Operand, found bool, err error) {
	parsed := expr.ParsePath(path)
	parsed.Dots = max(parsed.Dots, 1)
	t, err := c.seekPath(from, parsed)
	return t.last, t.hasValue(), err
}

// Resolved returns what a live list or mapping gives in the last reading.
func (c *Call) Resolved(n *Node) (value.Value, error) {
	v, err := c.r.finishContainer(n)
	if err == nil {
		err = c.r.work(c.Node, model.Measure(&v).Values)
	}
	return v, err
}

func (c *Call) selectOr() (Operand, error) {
	switch t, err := c.seek(0, c.Node.parent); {
	case err != nil || t.hasValue():
		return t.last, err
	case len(c.Args) > 1:
		return c.Args[1], nil
	}
	return Operand{}, nil
}

func (c *Call) deprecated() (Operand, error) {
	t, err := c.seek(0, c.Node.parent)
	message := "'$OLD_KEY' is deprecated. Change your code and config to use '$NEW_KEY'"
	if err == nil && len(c.Args) > 1 {
		message, err = c.text(1)
	}
	switch {
	case err != nil:
		return Operand{}, err
	case t.outcome == stillOpen && t.reached == len(t.keys)-1:
		t.last = text(model.Unset)
	case t.outcome == stillOpen:
		return Operand{}, c.Errorf("%s is still %s", t.node.name(), model.Unset)
	case t.outcome != found:
		return Operand{}, c.r.lost(c.Node, c.e, &t)
	}
	c.warnf("%s", strings.NewReplacer("$OLD_KEY", c.Node.FullKey(), "$NEW_KEY", t.node.FullKey()).Replace(message))
	return t.last, nil
}

func (c *Call) dictKeys() (Operand, error) {
	n, err := c.require(c.Node.parent, "a mapping", value.Map)
	if err != nil {
		return Operand{}, err
	}
	return c.loose(Operand{Value: value.NewList(n.Keys()...)}, c.Node.parent)
}

func (c *Call) dictValues() (Operand, error) {
	n, err := c.require(c.Node.parent, "a mapping", value.Map)
	if err != nil {
		return Operand{}, err
	}
	path := c.Args[0].Value.Text()
	if strings.HasPrefix(path, ".") {
		path = "." + path // the items stand one level below the caller
	}
	var references []Operand
	for _, key := range n.keyNames() {
		references = append(references, text(expr.Open+path+"."+key+"}"))
	}
	return c.loose(PlainList(references), c.Node.parent)
}

func (c *Call) access() (o Operand, err error) {
	o.Live = c.Node.Root()
	t := trail{start: o.Live}
	for _, arg := range c.Args {
		t.keys = append(t.keys, pyfmt.Str(arg.Value))
		if o.Live != nil {
			o, err = c.Child(o.Live, arg.Value)
		} else {
			o, err = c.plainChild(o, arg.Value)
		}
		if err != nil {
			return o, err
		}
	}
	c.r.note(c.Node, c.e, &t, false)
	return o, nil
}

// plainChild is Python's o[key].
func (c *Call) plainChild(o Operand, key value.Value) (Operand, error) {
	i := index(key, o.Value.Len())
	switch o.Kind() {
	case value.String:
		characters := []rune(o.Value.Text())
		if i = index(key, len(characters)); i >= 0 {
			return text(string(characters[i])), nil
		}
	case value.Map:
		i = slices.IndexFunc(o.Value.Entries(), func(e value.Entry) bool { return model.Equal(e.Key, key) })
	}
	if i < 0 {
		return Operand{}, c.Errorf("%s on the way has no key %s", model.Article(o.Kind()), schema.Excerpt(pyfmt.Repr(key)))
	}
	_, member := o.Part(i)
	return member, nil
}

func (c *Call) relpath() (Operand, error) {
	path, err := c.text(0)
	var own []value.Value
	for n := c.Node; n != nil && !n.Key().IsNull(); n = n.parent {
		own = append(own, n.Key())
	}
	slices.Reverse(own)
	parts := strings.Split(path, ".")
	for i := range min(len(parts), len(own)) {
		if own[i].Kind() == value.String && own[i].Text() == parts[i] {
			continue
		}
		relative := strings.Join(parts[i:], ".")
		if i > 0 {
			relative = strings.Repeat(".", len(own)-i) + relative
		}
		if relative != "" {
			return text(expr.Open + relative + "}"), err
		}
	}
	return text("SELF REFERENCE DETECTED"), err
}

func (c *Call) write() (Operand, error) {
	to, err := c.text(0)
	if err != nil {
		return Operand{}, err
	}
	t, err := c.seek(1, c.Node.Root())
	if err != nil || !t.hasValue() || !t.last.isTrue() {
		return text("NOT FOUND"), err
	}
	var content *Node
	if t.last.Live == nil {
		err = errors.New("it is not a stored mapping or list")
	} else {
		content = t.last.Live.standIn()
		err = c.r.catching(func() error { return c.r.settle(content) })
	}
	if err != nil {
		c.warnf("%s in %s writes nothing: %s", schema.Excerpt(c.e.Written), c.Node.name(), diag.All(err)[0].Message)
		return text("ERROR WHILE RESOLVING"), c.r.fatal
	}
	return text("DONE"), c.update(expr.ParsePath(to), content.Snapshot())
}

// update puts content at a path from the root, and makes the mappings on the way.
func (c *Call) update(to expr.Path, content Term) error {
	keys := append(make([]string, to.Dots), to.Keys...) // here a leading dot follows an empty key
	if len(keys) == 0 || len(keys) > codec.MaxDepth {
		return c.Errorf("write needs a path of 1 to %d keys", codec.MaxDepth)
	}
	n := c.Node.Root()
	for depth, name := range keys {
		i, outcome := locate(n, name)
		var key *value.Value
		if n.Kind() == value.Map {
			key = new(value.NewString(name).WithPosOf(c.Node.value))
		} else if outcome != found {
			return c.Errorf("%s", model.WhyAbsent(n.name(), value.List, n.Len(), name))
		}
		switch {
		case outcome == found && c.r.member(n, i).isContainer():
			n = c.r.member(n, i)
		case depth < len(keys)-1:
			n = c.r.put(n, i, key, Literal(value.NewMap().WithPosOf(c.Node.value)))
		default:
			return c.r.admit(c.r.put(n, i, key, content), content.value)
		}
	}
	if n.Kind() != content.value.Kind() {
		return c.Because(conflict(n, nil, content))
	}
	c.r.recordMerge(n, n, nil, content, model.Merged)
	if err := c.r.catching(func() error { return c.r.merge(n, content, replaceAll) }); err != nil {
		return c.Because(err)
	}
	return c.r.admit(n, content.value)
}

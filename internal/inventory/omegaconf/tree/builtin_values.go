package tree

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (c *Call) choose() (Operand, error) {
	switch {
	case c.Args[0].isTrue():
		return c.Args[1], nil
	case len(c.Args) > 2:
		return c.Args[2], nil
	}
	return Operand{Value: value.NewMap()}, nil
}

func (c *Call) all() (Operand, error) {
	return boolean(!slices.ContainsFunc(c.Args, func(o Operand) bool { return !o.isTrue() })), nil
}

// Equal is Python's ==.
func (c *Call) Equal(a, b Operand) bool { return c.r.equal(c.Node, a, b) }

func (c *Call) equal() (Operand, error) {
	differs := func(o Operand) bool { return !c.Equal(o, c.Args[0]) }
	return boolean(!slices.ContainsFunc(c.Args, differs)), c.r.fatal
}

func (c *Call) add() (Operand, error) {
	a, b := model.AsNumber(c.Args[0].Value), model.AsNumber(c.Args[1].Value)
	switch kind := c.Args[0].Kind(); {
	case a.Kind() == value.Int && b.Kind() == value.Int:
		return Operand{Value: value.NewBigInt(new(big.Int).Add(a.BigInt(), b.BigInt()))}, nil
	case model.IsNumber(a) && model.IsNumber(b):
		return Operand{Value: value.NewFloat(a.Float() + b.Float())}, nil
	case kind != c.Args[1].Kind():
	case kind == value.List:
		return c.AddLists(c.Args[0], c.Args[1])
	case kind == value.String || kind == value.Bytes:
		if err := c.r.spendText(c.Node, len(a.Text())+len(b.Text())); err != nil {
			return Operand{}, err
		}
		if kind == value.Bytes {
			return Operand{Value: value.NewBytes([]byte(a.Text() + b.Text()))}, nil
		}
		return text(a.Text() + b.Text()), nil
	}
	return Operand{}, c.Errorf("%s and %s cannot be added", model.Article(c.Args[0].Kind()), model.Article(c.Args[1].Kind())).
		WithHint("add takes two numbers, two strings or two lists; merge takes mappings")
}

// AddLists gives a loose list beside the first live one, if there is one.
func (c *Call) AddLists(a, b Operand) (Operand, error) {
	_, first, err := c.children(a)
	if err != nil {
		return Operand{}, err
	}
	_, second, err := c.children(b)
	sum, live := PlainList(append(first, second...)), cmp.Or(a.Live, b.Live)
	if err != nil || live == nil {
		return sum, err
	}
	return c.loose(sum, live.parent)
}

// loose returns a live copy of a list or mapping, which has parent but no key.
func (c *Call) loose(o Operand, parent *Node) (Operand, error) {
	n, err := c.r.detach(c.Node, o, parent)
	if err == nil {
		err = c.r.work(c.Node, model.Measure(&n.value).Values)
	}
	return Operand{Live: n}, err
}

// Merge is OmegaConf.merge, which replaces lists.
func (c *Call) Merge(all []Operand) (Operand, error) { return c.merged(all, replaceAll) }

// merged returns a copy of the first that stands in for it, with the others merged into it.
func (c *Call) merged(all []Operand, lists listRule) (Operand, error) {
	var into *Node
	for _, o := range all {
		if !o.isContainer() || o.Kind() != all[0].Kind() {
			return Operand{}, c.needs("only mappings or only lists", o)
		}
		copied, err := c.loose(o, nil)
		switch {
		case err != nil:
		case into != nil:
			err = c.r.catching(func() error { return c.r.merge(into, copied.Live.Term, lists) })
		case o.Live != nil:
			into = o.Live.standIn()
		default:
			into = copied.Live
		}
		if err != nil {
			return Operand{}, c.Because(err)
		}
	}
	if c.r.tracing {
		c.r.callers[into] = c.Node
	}
	return Operand{Live: into}, nil
}

// Because returns a fault that is not an expression's as one of this call.
func (c *Call) Because(err error) error {
	if fatal := cmp.Or(c.r.fatal, context.Cause(c.r.ctx)); fatal != nil {
		return fatal
	}
	cause := diag.All(err)[0]
	return c.Errorf("%s", cause.Message).WithDetail(cause.Detail).WithHint(cause.Hint)
}

func (c *Call) list() (Operand, error) {
	o := c.Args[0]
	if o.Kind() == value.String {
		if err := c.r.work(c.Node, len(o.Value.Text())); err != nil {
			return Operand{}, err
		}
		var characters []value.Value
		for _, character := range o.Value.Text() {
			characters = append(characters, value.NewString(string(character)))
		}
		return Operand{Value: value.NewList(characters...)}, nil
	}
	if !o.isContainer() {
		return Operand{}, c.needs("a mapping, a list or a string", o)
	}
	keys, members, err := c.children(o)
	for i := range keys {
		members[i] = PlainMap(keys[i:i+1], members[i:i+1])
	}
	return PlainList(members), err
}

func (c *Call) dict() (Operand, error) {
	list := c.Args[0]
	if list.Value.Kind() != value.List {
		return list, nil
	}
	_, items, err := c.children(list)
	if err != nil || slices.ContainsFunc(items, func(item Operand) bool { return item.Live == nil || item.Kind() != value.Map }) {
		return list, err
	}
	var m mapping
	for _, item := range items {
		keys, members, err := c.children(item)
		if err != nil {
			return Operand{}, err
		}
		for i, key := range keys {
			m.set(key, members[i])
		}
	}
	return m.operand(), nil
}

package tree

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A subject is a value to explain, under the path by which it was reached.
type subject struct {
	path    []string
	node    *Node         // nil if there is none
	dropped []model.Layer // those that set it in a mapping that was replaced
	brought *model.Layer  // the expression that gave a list or mapping around it
}

type explainer struct {
	*Resolver
	model.Explanation
	seen    map[string]bool
	pending [][]string // the paths that references lead to, the next one last
}

// Explain settles the merged tree of a Resolver that is tracing. It accounts for the parameter at a dotted path,
// then for its parts, then for all that references lead to. It returns the target's faults only if those need a broken value.
func (r *Resolver) Explain(dotted string) (model.Explanation, error) {
	e := explainer{Resolver: r, seen: map[string]bool{}}
	r.settleTwice()
	asked, err := e.find(dotted)
	if err == nil && e.Absent == nil {
		err = e.explain(asked)
	}
	for len(e.pending) > 0 && err == nil {
		s := subject{node: r.root}
		path := e.pending[len(e.pending)-1]
		e.pending = e.pending[:len(e.pending)-1]
		for i := 0; i < len(path) && s.node != nil && err == nil; i++ {
			s, err = e.step(s, path[i])
		}
		if s.node != nil && err == nil {
			err = e.explain(s)
		}
	}
	if r.fatal != nil || errors.Is(err, errBroken) {
		err = r.Err()
	}
	return e.Explanation, err
}

// open returns the list or mapping that n is, or gives in the last reading, or else nil and its kind.
func (e *explainer) open(n *Node) (*Node, value.Kind, error) {
	o, err := e.readTraced(n)
	if err != nil || o.Live != nil || !o.isContainer() {
		return o.Live, o.Kind(), err
	}
	v, err := e.finish(o)
	return looseNode(nil, Literal(placed(v, n))), o.Kind(), err
}

// find follows a dotted path. A key may itself hold dots; the longest that fits wins.
func (e *explainer) find(dotted string) (s subject, err error) {
	s.node = e.root
	for parts := strings.Split(dotted, "."); len(parts) > 0; {
		var next subject
		n := len(parts)
		for ; n > 0; n-- {
			if next, err = e.step(s, strings.Join(parts[:n], ".")); err != nil || next.node != nil {
				break
			}
		}
		if err != nil {
			return s, err
		}
		if n == 0 {
			container, kind, err := e.open(s.node)
			miss := model.Miss{Above: s.path, Rest: parts, Kind: kind, Dropped: next.dropped}
			if container != nil {
				miss.Length, miss.Keys = container.Len(), container.keyNames()
			}
			e.Absent = miss.Err()
			return s, err
		}
		s, parts = next, parts[n:]
	}
	return s, nil
}

// step goes from s to one key or item.
func (e *explainer) step(s subject, part string) (subject, error) {
	container, _, err := e.open(s.node)
	if err != nil {
		return s, err
	}
	next := subject{path: append(slices.Clip(s.path), part), brought: below(s.brought, part)}
	if i, outcome := locate(container, part); outcome == found {
		next.node = e.member(container, i)
	}
	if l := s.reference(); l != nil {
		next.brought = below(l, part)
	}
	for _, l := range slices.Concat(s.dropped, s.node.history()) {
		for _, entry := range l.Written.Entries() {
			if !isInForce(l) && entry.Key.Text() == part {
				next.dropped = append(next.dropped, model.Layer{Pos: placeOf(&entry.Key, entry.Value), Written: entry.Value, Effect: model.Dropped, By: l.By})
			}
		}
	}
	return next, nil
}

// reference returns the layer of s if that is one path, and nothing was merged onto it.
func (s subject) reference() *model.Layer {
	for _, l := range s.node.history() {
		if last := len(l.References) - 1; l.Effect == model.Used && last >= 0 && l.References[last].Written == l.Written.Text() && l.References[last].Found {
			l.References = l.References[last:]
			return &l
		}
	}
	return nil
}

// below returns the layer that a reference to a list or mapping is for one of its members.
func below(reference *model.Layer, part string) *model.Layer {
	if reference == nil {
		return nil
	}
	l := *reference
	l.References = []model.Reference{{Path: append(slices.Clip(l.References[0].Path), part), Found: true}}
	return &l
}

func (e *explainer) explain(s subject) error {
	start := len(e.pending)
	err := e.account(s)
	slices.Reverse(e.pending[start:])
	return err
}

// account explains s and then all that it holds.
func (e *explainer) account(s subject) error {
	id := strings.Join(s.path, "\x00")
	if e.seen[id] || e.Truncated {
		return nil
	}
	e.seen[id] = true
	v, err := e.final(s.node)
	if err != nil || !e.Admits(model.Measure(&v)) {
		return err
	}
	layers := withoutEchoes(slices.Concat(s.dropped, s.node.history()))
	if s.brought != nil {
		layers = append(layers, *s.brought)
	}
	e.Accounts = append(e.Accounts, model.Account{Path: s.path, Value: v, Layers: layers})
	for _, l := range layers {
		for _, ref := range l.References {
			if isInForce(l) && ref.Found {
				e.pending = append(e.pending, ref.Path)
			}
		}
	}
	if s.reference() != nil {
		return nil // the account of what it refers to has its parts
	}
	return e.accountMembers(s, v)
}

// withoutEchoes keeps the last of the layers that one line adds in a row, when its class is met again.
func withoutEchoes(layers []model.Layer) []model.Layer {
	slices.Reverse(layers)
	layers = slices.CompactFunc(layers, func(a, b model.Layer) bool { return a.Pos == b.Pos && value.Same(a.Written, b.Written) })
	slices.Reverse(layers)
	return layers
}

func (e *explainer) accountMembers(s subject, v value.Value) error {
	for i := 0; i < v.Len() && !e.Truncated; i++ {
		part := strconv.Itoa(i)
		if v.Kind() == value.Map {
			part = pyfmt.Str(v.Entries()[i].Key)
		}
		next, err := e.step(s, part)
		if err == nil && next.node != nil {
			err = e.account(next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

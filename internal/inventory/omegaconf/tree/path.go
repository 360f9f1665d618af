package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/value"
)

type outcome uint8

const (
	found     outcome = iota
	absent            // a list or mapping lacks the key
	blocked           // the way leads through a scalar or a plain value
	stillOpen         // it meets ???
	badIndex          // a list's key is no integer
	aboveRoot
)

// A trail is how far a path led.
type trail struct {
	outcome outcome
	start   *Node
	keys    []string
	reached int     // how many of the keys exist
	last    Operand // what they lead to, read
	node    *Node   // and where that is stored
}

// follow reads each value along path. Its leading dots start at the container from.
func (r *Resolver) follow(from *Node, path expr.Path) (trail, error) {
	if path.Dots == 0 {
		return r.walk(from.Root(), path.Keys)
	}
	for range path.Dots - 1 {
		if from = from.parent; from == nil {
			return trail{outcome: aboveRoot}, nil
		}
	}
	return r.walk(from, path.Keys)
}

func (r *Resolver) walk(start *Node, keys []string) (t trail, err error) {
	t = trail{start: start, keys: keys, last: Operand{Live: start}, node: start}
	for ; t.reached < len(keys); t.reached++ {
		var i int
		if i, t.outcome = locate(t.last.Live, keys[t.reached]); t.outcome != found {
			break
		}
		if t.node = r.member(t.last.Live, i); t.node.isUnset() {
			t.outcome = stillOpen
			break
		}
		if t.last, err = r.read(t.node); err != nil {
			break
		}
	}
	return t, err
}

// locate returns the index of the member that one key of a path names. The container may be nil.
func locate(container *Node, key string) (int, outcome) {
	if container == nil {
		return -1, blocked
	}
	var i int
	if container.Kind() == value.Map {
		i = container.find(key)
	} else if index, err := strconv.Atoi(key); err != nil {
		return -1, badIndex
	} else {
		i = index
	}
	if i < 0 || i >= container.Len() {
		return -1, absent
	}
	return i, found
}

func (r *Resolver) reference(at *Node, e *expr.Node) (Operand, error) {
	path := e.Path
	if e.Parts != nil {
		pasted, err := r.paste(at, e)
		if err != nil {
			return Operand{}, err
		}
		path = expr.ParsePath(pasted)
	}
	t, err := r.follow(at.parent, path)
	if err == nil && t.outcome == absent && path.Dots == 0 && t.start != r.root {
		t, err = r.walk(r.root, path.Keys) // at stands in the result of a merge that is a root of its own
	}
	if r.note(at, e, &t, false); err != nil {
		return Operand{}, err
	}
	if t.outcome != found {
		return Operand{}, r.lost(at, e, &t)
	}
	for container := at.parent; container != nil && t.last.Live != nil; container = container.parent {
		if container == t.last.Live {
			return Operand{}, r.unresolved(at, e, "%s contains this very value", container.name()).WithHint("refer to one of its other keys")
		}
	}
	return t.last, nil
}

// lost is the error for a trail that did not end well.
func (r *Resolver) lost(at *Node, e *expr.Node, t *trail) error {
	if t.outcome == aboveRoot {
		return r.unresolved(at, e, "its dots lead above the top").
			WithHint("one dot is the mapping or list that holds the value, and each further dot one level up")
	}
	above, key := strings.Join(slices.Concat(t.start.path(), t.keys[:t.reached]), "."), t.keys[t.reached]
	switch {
	case t.outcome == stillOpen:
		return r.unresolved(at, e, "%s %w", t.node.name(), errUnset).WithHint("set it in the target, or in a later class")
	case t.outcome == blocked && t.last.isContainer():
		return r.unresolved(at, e, "%s is the result of a resolver, which a path can enter only once it is stored", above).
			WithHint("move it above this key, or wrap it in ${oc.create:...}")
	case t.outcome == blocked:
		return r.unresolved(at, e, "%s", model.WhyAbsent(above, t.last.Kind(), 0, key)).
			WithHint("a path leads through mappings and lists; ${oc.select:PATH,DEFAULT} allows anything else")
	}
	problem := r.unresolved(at, e, "%s", model.WhyAbsent(above, t.last.Kind(), t.last.Live.Len(), key))
	if t.last.Kind() == value.List {
		return problem.WithHint("items count from 0; ${access:KEY,-1} counts from the end")
	}
	if !r.wantsHints() {
		return problem
	}
	return problem.WithHint(r.advise(at, t))
}

// advise guesses what a key that a mapping lacks was meant to be.
func (r *Resolver) advise(at *Node, t *trail) string {
	key, atTop := t.keys[t.reached], t.reached == 0 && t.start == r.root
	spell := func(keys ...string) string { return expr.Open + strings.Join(keys, ".") + "}" }
	keep := fmt.Sprintf("${escape:%s}", schema.Excerpt(strings.Join(t.keys, ".")))
	rest := t.keys[t.reached+1:]
	if name, ok := suggest.Nearest(key, t.last.Live.keyNames()); ok && (t.last.Live != at.parent || name != at.Key().Text()) {
		hint := fmt.Sprintf("did you mean %s?", spell(slices.Concat(t.start.path(), t.keys[:t.reached], []string{name}, rest)...))
		if atTop && model.IsVariableName(key) {
			hint += " If it is meant for a shell, write " + keep
		}
		return hint
	}
	switch sibling, _ := locate(at.parent, key); {
	case !atTop:
		return "define it, or give a default with ${oc.select:PATH,DEFAULT}"
	case model.IsVariableName(key):
		return fmt.Sprintf("if it is meant for a shell, write %s; to read a variable at compile time, write ?{env:%s}", keep, key)
	case key == "parameters" && len(rest) > 0:
		return "a path starts below parameters: write " + spell(rest...)
	case sibling >= 0 && r.member(at.parent, sibling) != at:
		return "a path to a neighbour starts with a dot: write " + spell(append([]string{""}, t.keys...)...)
	}
	return "define it under parameters; if it is meant for another program, write " + keep
}

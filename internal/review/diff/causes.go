package diff

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// It parts the steps of a route, which leads from a file's name to one of its values.
	separator = "\x00"
	// So many changed parameters seldom go back to one line, and each costs a merge to follow.
	mostFollowed = 32
)

// causes relates the changes in a target's output to those of its parameters. A parameter is named if:
//
//  1. the new value is that parameter's, as its position proves;
//  2. nothing but the target's parameters changed, and they all go back to one line; or
//  3. no code changed, and the value changed just as that parameter did, and as none from another line.
type causes struct {
	old, now      *side
	oldName, name string
	secrets       map[string]bool

	changes  []change
	details  []change // those, and each value inside one that was added
	alone    bool     // nothing else that the target reads has changed
	sameCode bool     // only inventories and refs have
	written  map[diag.Pos]int
	traced   map[string]int // the routes at which the output has the new value of one of the details
	known    map[string][]compile.Cause
}

func routeTo(file string, document int) string { return file + separator + strconv.Itoa(document) }

// walk visits v and all that it holds.
func walk(v value.Value, at path, visit func(value.Value, path)) {
	visit(v, at)
	for i, item := range v.Items() {
		walk(item, append(at, step{index: i}), visit)
	}
	for _, entry := range v.Entries() {
		walk(entry.Value, append(at, keyStep(textOf(entry.Key))), visit)
	}
}

func (c *causes) setChanges(changes []change) {
	c.written, c.traced, c.known = map[diag.Pos]int{}, map[string]int{}, map[string][]compile.Cause{}
	c.changes, c.details = changes, slices.Clone(changes)
	for _, found := range changes {
		walk(found.now, slices.Clip(found.path), func(v value.Value, at path) {
			if len(at) > len(found.path) && v.Kind() < value.List {
				c.details = append(c.details, change{kind: compile.Added, path: slices.Clone(at), now: v})
			}
		})
	}
	for i, found := range slices.Backward(c.details) {
		if v := found.now; v.Kind() < value.List && v.Pos().Line > 0 && !found.noteOnly {
			c.written[v.Pos()] = i
		}
	}
}

func (c *causes) trace(file string, documents []value.Value) {
	if len(c.written) == 0 {
		return
	}
	for route := range c.traced { // a later step may write the file again
		if strings.HasPrefix(route, file+separator) {
			delete(c.traced, route)
		}
	}
	for i, document := range documents {
		walk(document, make(path, 0, 16), func(v value.Value, at path) {
			if index, found := c.written[v.Pos()]; found && v.Kind() < value.List {
				c.traced[routeTo(file, i)+separator+at.join(separator)] = index
			}
		})
	}
}

func (c *causes) of(ctx context.Context, found finding) []compile.Cause {
	if found.noteOnly || len(c.changes) == 0 {
		return nil
	}
	if passedOn := c.passedOn(found); passedOn != nil || !c.sameCode {
		return placed(c.allOrigins(ctx, passedOn))
	}
	if c.alone && len(c.changes) <= mostFollowed {
		if all := c.allOrigins(ctx, c.changes); len(all) == 1 {
			return placed(all)
		}
	}
	for _, fits := range []func(parameter, field change) bool{changesAlike, changesPart, replacesDefault} {
		alike := slices.DeleteFunc(slices.Clone(c.details), func(parameter change) bool { return found.whole || !fits(parameter, found.change) })
		if len(alike) == 0 {
			continue
		}
		if all := c.allOrigins(ctx, alike[:min(len(alike), mostFollowed)]); len(alike) <= mostFollowed && len(all) == len(c.origins(ctx, alike[0])) {
			return placed(all)
		}
		break
	}
	return nil
}

// passedOn returns the changed parameter that a changed value is, or the new ones in a new value.
func (c *causes) passedOn(found finding) (parameters []change) {
	if found.route == "" || found.kind == compile.Removed {
		return nil
	}
	route := strings.TrimSuffix(found.route+separator+found.path.join(separator), separator)
	if index, traced := c.traced[route]; traced {
		return []change{c.details[index]}
	}
	var indexes []int
	for inner, index := range c.traced {
		if found.kind == compile.Added && c.details[index].kind == compile.Added && strings.HasPrefix(inner, route+separator) {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	for _, index := range slices.Compact(indexes) {
		parameters = append(parameters, c.details[index])
	}
	return parameters
}

func changesAlike(parameter, field change) bool {
	same := func(a, b value.Value) bool {
		if a.Kind() < value.List && b.Kind() < value.List {
			return textOf(a) == textOf(b)
		}
		return host.DigestOf(a) == host.DigestOf(b)
	}
	return !parameter.noteOnly && parameter.kind == field.kind && same(parameter.old, field.old) && same(parameter.now, field.now)
}

// replacesDefault is true of a new parameter that a field now has, as when it overrides a chart's own value.
func replacesDefault(parameter, field change) bool {
	isDistinct := parameter.now.Kind() > value.Bool && parameter.now.Kind() < value.List
	return parameter.kind == compile.Added && field.kind == compile.Changed && isDistinct && textOf(parameter.now) == textOf(field.now)
}

// changesPart reports whether putting the parameter's new text for its old one, once or everywhere, gives the field's new text.
func changesPart(parameter, field change) bool {
	if parameter.kind != compile.Changed || field.old.Kind() != value.String || max(parameter.old.Kind(), parameter.now.Kind()) >= value.List {
		return false
	}
	from, to, old, now := textOf(parameter.old), textOf(parameter.now), field.old.Text(), field.now.Text()
	if from == "" {
		return false
	}
	for at := 0; len(now)-len(old) == len(to)-len(from) && at+len(from) <= len(old); at++ {
		if strings.HasPrefix(old[at:], from) && strings.HasPrefix(now[at:], to) && old[at+len(from):] == now[at+len(to):] {
			return true
		}
		if at == len(now) || old[at] != now[at] {
			break
		}
	}
	return strings.ReplaceAll(old, from, to) == now
}

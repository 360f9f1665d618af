package diff

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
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
//  1. the new value is that parameter's, as its position proves; or, if nothing but parameters changed,
//  2. all changed parameters go back to one line; or
//  3. the value changed just as that parameter did, and as none from another line.
type causes struct {
	old, now      *side
	oldName, name string
	secrets       map[string]bool

	changes []change
	alone   bool // nothing else that the target reads has changed
	written map[diag.Pos]int
	traced  map[string]int // the routes at which the output has the new value of one of the changes
	known   map[string][]compile.Cause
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
	c.changes = changes
	for i, found := range slices.Backward(changes) {
		walk(found.now, nil, func(v value.Value, _ path) {
			if v.Kind() < value.List && v.Pos().Line > 0 && !found.noteOnly {
				c.written[v.Pos()] = i
			}
		})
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
	if passedOn := c.passedOn(found); passedOn != nil || !c.alone {
		return placed(c.allOrigins(ctx, passedOn))
	}
	if len(c.changes) <= mostFollowed {
		if all := c.allOrigins(ctx, c.changes); len(all) == 1 {
			return placed(all)
		}
	}
	for _, fits := range []func(parameter, field change) bool{changesAlike, changesPart} {
		alike := slices.DeleteFunc(slices.Clone(c.changes), func(parameter change) bool { return found.whole || !fits(parameter, found.change) })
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
		return []change{c.changes[index]}
	}
	var indexes []int
	for inner, index := range c.traced {
		if found.kind == compile.Added && c.changes[index].kind == compile.Added && strings.HasPrefix(inner, route+separator) {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	for _, index := range slices.Compact(indexes) {
		parameters = append(parameters, c.changes[index])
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

func (c *causes) allOrigins(ctx context.Context, parameters []change) (all []compile.Cause) {
	for _, parameter := range parameters {
		all = withCauses(all, c.origins(ctx, parameter))
	}
	return all
}

// placed leaves out what no file sets, such as a target's name.
func placed(all []compile.Cause) []compile.Cause {
	return slices.DeleteFunc(slices.Clone(all), func(c compile.Cause) bool { return c.Line == 0 })
}

// origins follows a parameter's references to the lines that are written differently on the two sides.
func (c *causes) origins(ctx context.Context, parameter change) []compile.Cause {
	key := string(parameter.kind) + parameter.path.join(separator)
	if c.known[key] == nil {
		c.known[key] = c.findOrigins(ctx, parameter)
	}
	return c.known[key]
}

func (c *causes) findOrigins(ctx context.Context, parameter change) (origins []compile.Cause) {
	name, dotted := c.now.named(parameter.path.String()), parameter.path.join(".")
	cause := func(name string, pos diag.Pos) compile.Cause {
		return compile.Cause{Parameter: name, File: c.old.local(pos.File), Line: pos.Line, Removed: parameter.kind == compile.Removed}
	}
	switch {
	case parameter.noteOnly:
		return []compile.Cause{{Parameter: name}}
	case parameter.kind == compile.Removed:
		return []compile.Cause{cause(name, parameter.old.Pos())}
	}
	own := cause(name, parameter.now.Pos())
	before := map[string]value.Value{}
	for i, p := range c.old.explain(ctx, c.oldName, parameter.path.before().join(".")) {
		if i == 0 {
			p.Path = dotted
		}
		before[p.Path] = deciding(p).Written
	}
	for i, p := range c.now.explain(ctx, c.name, dotted) {
		layer := deciding(p)
		old, existed := before[p.Path]
		differs := existed && layer.Written.Kind() < value.List && host.DigestOf(old) != host.DigestOf(layer.Written)
		switch {
		case layer.Pos.Line == 0:
		case i == 0 && (differs || parameter.kind == compile.Added):
			origins = append(origins, cause(name, layer.Pos))
		case differs && parameter.kind != compile.Added:
			origins = withCauses(origins, []compile.Cause{cause(p.Path, layer.Pos)})
		}
	}
	if origins == nil {
		return []compile.Cause{own}
	}
	return origins
}

// explain returns a parameter and those that it refers to, or nothing if its path cannot be written with dots.
func (s *side) explain(ctx context.Context, target, dotted string) []inventory.Parameter {
	explanation, err := s.inventory.Explain(ctx, target, dotted)
	if err != nil {
		return nil
	}
	return explanation.Parameters
}

func deciding(p inventory.Parameter) inventory.Layer {
	for _, layer := range slices.Backward(p.Layers) {
		if layer.Effect == inventory.Used || layer.Effect == inventory.Merged {
			return layer
		}
	}
	return inventory.Layer{}
}

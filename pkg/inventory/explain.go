package inventory

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Explanation says how a parameter got its value.
type Explanation struct {
	// Parameters starts with the one that was asked for. Its keys or items follow,
	// and then, in the same way and once each, those that references lead to.
	Parameters []Parameter
	Truncated  bool // there were too many to list
	Warnings   []*diag.Diagnostic
}

// A Parameter is a final value and the places that set it.
type Parameter struct {
	Path   string // with dots
	Value  value.Value
	Layers []Layer // in merge order; none for a default of the kapitan settings
}

// A Layer is one place that sets a parameter.
type Layer struct {
	Pos        diag.Pos // zero for what every target starts with, such as its name
	Written    value.Value
	Mark       string // what stands before the key to change how it merges, if anything
	Effect     Effect
	By         diag.Pos // what overrode, dropped or shut it out
	References []Reference
}

// Effect is what became of a layer.
type Effect string

// The effects.
const (
	Used       = Effect(model.Used)       // it alone gives the value
	Merged     = Effect(model.Merged)     // it is one of several lists or mappings
	Overridden = Effect(model.Overridden) // a later layer of this key replaced it
	Dropped    = Effect(model.Dropped)    // a mapping around it was replaced
	Ignored    = Effect(model.Ignored)    // an earlier layer stayed in force
)

// A Reference is where a ${...} in a layer leads. Inner references come before the one around them.
type Reference struct {
	Written   string // empty if the layer is part of a list or mapping that a reference brought
	Path      string
	Found     bool
	Defaulted bool
}

// Explain merges a target again, to say how the parameter at a dotted path got its value.
// A fault in another parameter does not stop it.
func (inv *Inventory) Explain(ctx context.Context, target, path string) (*Explanation, error) {
	source, err := inv.source(target)
	if err != nil {
		return nil, err
	}
	found, err := inv.backend.Explain(ctx, source, path)
	if err == nil && found.Absent != nil && respell(path) != path {
		path = respell(path)
		found, err = inv.backend.Explain(ctx, source, path)
	}
	if err != nil {
		return nil, inv.failure(target, err, found.Warnings)
	}
	explanation := &Explanation{Truncated: found.Truncated, Warnings: inv.about(target, found.Warnings)}
	for _, account := range found.Accounts {
		explanation.Parameters = append(explanation.Parameters, parameter(account))
	}
	switch completed, ok := inv.setting(ctx, source, path); {
	case ok && found.Absent != nil:
		explanation.Parameters = []Parameter{{Path: path, Value: completed}}
	case ok:
		explanation.Parameters[0].Value = completed
	case found.Absent != nil:
		return nil, inv.failure(target, found.Absent, found.Warnings)
	}
	return explanation, nil
}

// respell accepts a path as a reference, inventory -p or Jsonnet would write it.
func respell(path string) string {
	path = strings.TrimSuffix(strings.TrimPrefix(path, "${"), "}")
	return strings.TrimPrefix(strings.NewReplacer(":", ".", "[", ".", "]", "").Replace(path), "parameters.")
}

// setting returns what is at path once the kapitan settings have their defaults, if path leads into those.
func (inv *Inventory) setting(ctx context.Context, target *folder.Source, path string) (value.Value, bool) {
	parts := strings.Split(path, ".")
	if parts[0] != "kapitan" {
		return value.Value{}, false
	}
	written, err := inv.backend.Explain(ctx, target, "kapitan")
	if err != nil {
		return value.Value{}, false
	}
	parameters := value.NewMap()
	if written.Accounts != nil {
		parameters = parameters.With("kapitan", written.Accounts[0].Value)
	}
	parameters, err = inv.schema.Complete(parameters)
	found, ok := model.Follow(parameters, parts)
	return found, ok && err == nil
}

func parameter(account model.Account) Parameter {
	p := Parameter{Path: strings.Join(account.Path, "."), Value: account.Value}
	for _, l := range account.Layers {
		layer := Layer{Pos: l.Pos, Written: l.Written, Mark: l.Mark, Effect: Effect(l.Effect), By: l.By}
		for _, ref := range l.References {
			layer.References = append(layer.References, Reference{ref.Written, strings.Join(ref.Path, "."), ref.Found, ref.Defaulted})
		}
		p.Layers = append(p.Layers, layer)
	}
	return p
}

// An Include is one class that a target, or one of its classes, lists.
type Include struct {
	Parent  string // the class that lists it; empty for the target
	Class   string
	Written string // the entry, which may be relative, a pattern or hold references
	Order   int    // the place of the class in the merge, from 1, if this is the entry that first merges it
	Missing bool   // it does not exist, and the inventory allows that
}

// Includes returns a target's class hierarchy, depth first.
func (inv *Inventory) Includes(ctx context.Context, target string) ([]Include, error) {
	source, err := inv.source(target)
	if err != nil {
		return nil, err
	}
	found, warnings, err := inv.backend.Includes(ctx, source)
	if err != nil {
		return nil, inv.failure(target, err, warnings)
	}
	includes := make([]Include, len(found))
	for i, include := range found {
		includes[i] = Include(include)
	}
	return includes, nil
}

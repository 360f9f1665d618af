package inventory

import (
	"strings"

	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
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
	Pos     diag.Pos // zero for _reclass_
	Prefix  string   // the ~ or = of its key
	Written value.Value
	// Effect is "used", "merged" with other layers, "overridden" by a later one,
	// "dropped" with the mapping around it, or "ignored" after a constant.
	Effect     string
	By         diag.Pos // what overrode, dropped or shut it out
	References []Reference
}

// A Reference is where a ${...} in a layer leads. Inner references come before the one around them.
type Reference struct {
	Written   string // empty if the layer is part of a list or mapping that a reference brought
	Path      string
	Found     bool
	Defaulted bool
}

// Explain merges a target again, to say how the parameter at a dotted path got its value.
// It resolves only what that needs, so a fault in another parameter does not stop it.
func (inv *Inventory) Explain(target, path string) (*Explanation, error) {
	plan, err := inv.catalog.Plan(target)
	if err != nil {
		return nil, withWarnings(err, plan.Warnings)
	}
	resolver := inv.resolver(plan)
	defer resolver.Close()
	accounts, truncated, notFound := resolver.Explain(path)
	if other := inv.respell(path); notFound != nil && other != path {
		path = other
		accounts, truncated, notFound = resolver.Explain(path)
	}
	if err := resolver.Err(); err != nil {
		return nil, withWarnings(err, plan.Warnings)
	}
	explanation := &Explanation{Truncated: truncated, Warnings: plan.Warnings}
	for _, account := range accounts {
		explanation.Parameters = append(explanation.Parameters, inv.parameter(account))
	}
	switch completed, ok := inv.setting(plan, path); {
	case ok && notFound != nil:
		explanation.Parameters = []Parameter{{Path: path, Value: completed}}
	case ok:
		explanation.Parameters[0].Value = completed
	case notFound != nil:
		return nil, withWarnings(notFound, plan.Warnings)
	}
	return explanation, nil
}

// respell accepts a path as a reference, inventory -p or Jsonnet would write it.
func (inv *Inventory) respell(path string) string {
	rules := inv.catalog.Rules()
	path = strings.TrimSuffix(strings.TrimPrefix(path, rules.RefOpen), rules.RefClose)
	return strings.TrimPrefix(strings.NewReplacer(rules.Delimiter, ".", "[", ".", "]", "").Replace(path), "parameters.")
}

// setting returns what is at path once the kapitan settings have their defaults, if path leads into those.
func (inv *Inventory) setting(plan *catalog.Plan, path string) (value.Value, bool) {
	parts := strings.Split(path, ".")
	if parts[0] != "kapitan" {
		return value.Value{}, false
	}
	resolver := inv.resolver(plan)
	defer resolver.Close()
	parameters := value.NewMap()
	if settings, ok := resolver.Parameter("kapitan"); ok {
		parameters = parameters.With("kapitan", settings)
	}
	if resolver.Err() != nil {
		return value.Value{}, false
	}
	parameters, err := inv.schema.Complete(parameters)
	found, ok := expr.Follow(parameters, parts)
	return found, ok && err == nil
}

func (inv *Inventory) parameter(account merge.Account) Parameter {
	p := Parameter{Path: strings.Join(account.Path, "."), Value: account.Value}
	for _, l := range account.Layers {
		layer := Layer{Pos: l.Pos, Written: l.Written, Effect: string(l.Effect), By: l.By}
		if l.Override {
			layer.Prefix = inv.catalog.Rules().OverridePrefix
		} else if l.Constant {
			layer.Prefix = inv.catalog.Rules().ConstantPrefix
		}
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
	Order   int    // the place of the class in the merge, from 1, if this is the entry that merges it
	Missing bool   // it does not exist, and reclass-config.yml allows that
}

// Includes returns a target's class hierarchy, depth first. It resolves no parameter that a class name does not need.
func (inv *Inventory) Includes(target string) ([]Include, error) {
	plan, err := inv.catalog.Plan(target)
	if err != nil {
		return nil, withWarnings(err, plan.Warnings)
	}
	includes := make([]Include, len(plan.Includes))
	for i, include := range plan.Includes {
		includes[i] = Include(include)
	}
	return includes, nil
}

package inventory

import (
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

// An Include is one class that a target, or one of its classes, lists.
type Include struct {
	Parent  string // the class that lists it; empty for the target
	Class   string
	Written string // the entry, which may be relative, a pattern or hold references
	Order   int    // the place of the class in the merge, from 1, if this is the entry that first merges it
	Missing bool   // it does not exist, and the inventory allows that
}

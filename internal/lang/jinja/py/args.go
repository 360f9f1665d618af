package py

import (
	"slices"

	"github.com/purser-dev/purser/internal/suggest"
)

// Args are the arguments of a call.
type Args struct {
	Callee     string
	Positional []Value
	Keywords   []Keyword
	// Untracked must be told when a result depends on the machine or the moment.
	Untracked func(what string)
}

// A Keyword is a named argument.
type Keyword struct {
	Name  string
	Value Value
}

// Bind returns one value for each parameter, nil for those not given. The first few are required.
func (a Args) Bind(required int, params ...string) []Value {
	if len(a.Positional) > len(params) {
		panic(Errorf("too many arguments for %s, which takes %d", a.Callee, len(params)))
	}
	bound := make([]Value, len(params))
	copy(bound, a.Positional)
	for _, k := range a.Keywords {
		i := slices.Index(params, k.Name)
		if i < 0 {
			panic(Errorf("%s has no parameter %q", a.Callee, k.Name).WithHint(suggest.Hint(k.Name, params)))
		}
		if bound[i] != nil {
			panic(Errorf("%s got two values for %q", a.Callee, k.Name))
		}
		bound[i] = k.Value
	}
	if i := slices.Index(bound[:required], nil); i >= 0 {
		panic(Errorf("%s needs the argument %q", a.Callee, params[i]))
	}
	return bound
}

// Unnamed is Bind for a function whose arguments cannot be given by name.
func (a Args) Unnamed(required int, params ...string) []Value {
	a.NoKeywords()
	return a.Bind(required, params...)
}

// NoKeywords refuses named arguments.
func (a Args) NoKeywords() {
	if len(a.Keywords) > 0 {
		panic(Errorf("%s takes no named arguments", a.Callee))
	}
}

// None refuses any argument.
func (a Args) None() { a.Bind(0) }

// Named returns the named arguments as a dict.
func (a Args) Named() *Dict {
	d := &Dict{}
	for _, k := range a.Keywords {
		d.Set(Str(k.Name), k.Value)
	}
	return d
}

// Given reports whether an optional argument is there and is not None.
func Given(v Value) bool { return v != nil && v != Value(None{}) }

// Or returns v, or the fallback if it is absent.
func Or(v, fallback Value) Value {
	if v == nil {
		return fallback
	}
	return v
}

// IntOr returns an optional integer.
func IntOr(v Value, fallback int) int {
	if v == nil {
		return fallback
	}
	return Index(v)
}

// TextOr returns an optional string.
func TextOr(v Value, fallback string) string {
	if v == nil {
		return fallback
	}
	return Text(v)
}

// method returns a function, or nil if there is none to run.
func method(name string, run func(Args) Value) Value {
	if run == nil {
		return nil
	}
	return &Func{name, run}
}

// getter makes a method without parameters.
func getter(get func() Value) func(Args) Value {
	return func(a Args) Value {
		a.None()
		return get()
	}
}

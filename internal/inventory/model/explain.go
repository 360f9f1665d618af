package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// maxAccounts bounds one explanation, which nobody would read further.
	maxAccounts = 2000
	// A hint lists the keys of a mapping that has no more than these.
	listedKeys = 12
)

// An Explanation says how a parameter got its value. pkg/inventory describes its parts.
type Explanation struct {
	Accounts  []Account
	Truncated bool
	Absent    error // set if there is no such parameter
	Warnings  []*diag.Diagnostic

	shown Size // of the values of all accounts, each of which may repeat the one before
}

// Admits reports whether there is room for one more account, of a value of that size.
func (e *Explanation) Admits(size Size) bool {
	e.shown.Add(size)
	e.Truncated = len(e.Accounts) == maxAccounts || e.shown.Exceeds() != WithinLimits
	return !e.Truncated
}

// An Account says how one parameter got its value.
type Account struct {
	Path   []string
	Value  value.Value
	Layers []Layer // in merge order
}

// Effect is what became of a layer.
type Effect string

// The effects.
const (
	Used       Effect = "used"
	Merged     Effect = "merged"
	Overridden Effect = "overridden"
	Dropped    Effect = "dropped"
	Ignored    Effect = "ignored"
)

// A Layer is one place that sets a parameter.
type Layer struct {
	Pos        diag.Pos
	Written    value.Value
	Mark       string
	Effect     Effect
	By         diag.Pos
	References []Reference
}

// A Reference is where an expression in a layer leads.
type Reference struct {
	Written   string
	Path      []string
	Found     bool
	Defaulted bool
}

// A Miss is a path to explain that leads nowhere.
type Miss struct {
	Above, Rest []string   // the part that exists, and the other
	Kind        value.Kind // of what is at Above
	Length      int        // if that is a list
	Keys        []string   // if that is a mapping
	Dropped     []Layer    // those that set the next key, in a mapping that was replaced
}

// Err describes the miss.
func (m Miss) Err() error {
	above := strings.Join(m.Above, ".")
	problem := diag.Newf("there is no parameter %s", strings.Join(slices.Concat(m.Above, m.Rest), "."))
	switch {
	case len(m.Dropped) > 0:
		last := m.Dropped[len(m.Dropped)-1]
		problem.Pos = last.By
		dropped := strings.Join(slices.Concat(m.Above, m.Rest[:1]), ".")
		return problem.WithDetail(fmt.Sprintf("%s sets %s, but the mapping around it is replaced here", last.Pos, dropped))
	case m.Kind == value.List:
		return problem.WithHint(fmt.Sprintf("%s is a list of %d; items count from 0", above, m.Length))
	case m.Kind != value.Map:
		return problem.WithHint(above + " is " + Article(m.Kind))
	}
	if name, ok := suggest.Nearest(m.Rest[0], m.Keys); ok {
		return problem.WithHint(fmt.Sprintf("did you mean %q?", strings.Join(slices.Concat(m.Above, []string{name}, m.Rest[1:]), ".")))
	}
	if len(m.Above) > 0 && len(m.Keys) > 0 && len(m.Keys) <= listedKeys {
		return problem.WithHint(fmt.Sprintf("the keys of %s are %s", above, strings.Join(m.Keys, ", ")))
	}
	return problem.WithHint("a path starts at the top of parameters; purser searchvar " + m.Rest[len(m.Rest)-1] + " looks at any depth")
}

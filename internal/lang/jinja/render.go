package jinja

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// A render is the state of one call of Engine.Render.
type render struct {
	*Engine
	ctx         context.Context
	environment Environment
	out         *py.Builder
	loaded      map[string]*template // by the name asked for; nil if there is none
	chosen      map[string]builtin   // filters by name; nil if there is none

	at    diag.Pos // the operation under way
	calls []call   // an error leaves it as it stands, for the trace
	steps int
}

type call struct {
	how  string
	from diag.Pos
}

// step counts one unit of work against the limit, and notices that the context has ended.
func (r *render) step() {
	if r.steps++; r.steps > MaxSteps {
		panic(py.Errorf("the template takes more than the limit of %d loop iterations and calls", MaxSteps))
	}
	if r.steps%16 == 0 {
		py.Check(r.ctx.Err())
	}
}

// enter starts a nested call from the current position.
func (r *render) enter(how string) {
	r.step()
	if len(r.calls) == MaxCalls {
		panic(py.Errorf("calls nest more than the limit of %d levels deep", MaxCalls).
			WithHint("look for a macro, include or recursive loop that never stops"))
	}
	r.calls = append(r.calls, call{how, r.at})
}

func (r *render) leave() {
	last := len(r.calls) - 1
	r.at, r.calls = r.calls[last].from, r.calls[:last]
}

// capture returns what write prints.
func (r *render) capture(write func()) string {
	outer := r.out
	r.out = &py.Builder{}
	write()
	text := r.out.String()
	r.out = outer
	return text
}

// explain turns what was raised into a diagnostic.
func (r *render) explain(thrown any) error {
	raised, ok := thrown.(*py.Error)
	if !ok {
		panic(thrown)
	}
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	var faults []error
	for _, d := range diag.All(raised.Err) {
		d.Pos, d.Hint = cmp.Or(d.Pos, raised.Pos, r.at), cmp.Or(d.Hint, raised.Hint)
		d.Detail = strings.TrimLeft(d.Detail+r.trace(d.Pos), "\n")
		faults = append(faults, d)
	}
	if len(faults) == 1 {
		return faults[0]
	}
	return errors.Join(faults...)
}

// trace says how the render came to the cause of an error, innermost first.
func (r *render) trace(cause diag.Pos) string {
	const longest = 10
	var lines []string
	if r.at.Line > 0 && (r.at.File != cause.File || r.at.Line != cause.Line) {
		lines = append(lines, "\nneeded at "+r.at.String())
	}
	for _, c := range slices.Backward(r.calls) {
		if c.how != "" {
			lines = append(lines, fmt.Sprintf("\n%s from %s", c.how, c.from))
		}
	}
	if lines = slices.Compact(lines); len(lines) > longest {
		lines = append(lines[:longest], "\n...")
	}
	return strings.Join(lines, "")
}

// A template is a parsed file within one render.
type template struct {
	*syntax.Template
	name   string
	module *module // what importing it without context gives, once it has run
}

func (r *render) compile(source Source) *template {
	t := &template{Template: r.parse(source), name: source.Name}
	from := r.at
	for _, need := range t.Needs {
		r.at = position(t.name, need.Pos)
		r.builtin(need.Name, need.IsTest)
	}
	r.at = from
	return t
}

// filter returns the filter of that name, or nil.
func (r *render) filter(name string) builtin {
	chosen, ok := r.chosen[name]
	if !ok {
		chosen = r.filters[name]
		if added := r.environment.Filter(name); added != nil {
			chosen = plain(added)
		}
		r.chosen[name] = chosen
	}
	return chosen
}

// builtin returns a filter or test that must exist.
func (r *render) builtin(name string, isTest bool) builtin {
	if isTest {
		if test := r.tests[name]; test != nil {
			return test
		}
		panic(py.Errorf("there is no test named %q", name).WithHint(suggest.Hint(name, slices.Collect(maps.Keys(r.tests)))))
	}
	if filter := r.filter(name); filter != nil {
		return filter
	}
	known := slices.AppendSeq(r.environment.FilterNames(), maps.Keys(r.filters))
	panic(py.Errorf("there is no filter named %q", name).WithHint(suggest.Hint(name, known)))
}

// Package jinja renders Jinja2 3.1 templates under Kapitan's settings: trim_blocks,
// lstrip_blocks, StrictUndefined and the do extension.
//
// Its output is that of Python's Jinja2. Whatever it cannot reproduce is an error.
// Package syntax parses, package py holds the values, and this one walks the tree.
package jinja

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
	"github.com/purser-dev/purser/pkg/diag"
)

// The limits on one render. Packages py and syntax have those on a value and on a template.
const (
	MaxCalls = 250        // macros, includes, blocks, recursive loops and generators inside one another
	MaxSteps = 10_000_000 // loop iterations and calls, in all
)

// cacheBytes bounds the texts whose parse is kept, since each target's earlier output may be a template too.
const cacheBytes = 16 << 20

// A Source is a template's text, and its name in messages.
type Source struct {
	Name string
	Text []byte
}

// A Filter computes value | name(args). It fails as package py does.
type Filter func(value py.Value, args py.Args) py.Value

// An Environment is all that a render can reach beyond its variables. Its methods fail as package py does.
type Environment interface {
	// Load finds a template for include, import or extends.
	Load(name string) (Source, bool)
	// Filter returns a filter that adds to the built-in ones or overrides one, or nil.
	// A render asks once for each name that its templates use.
	Filter(name string) Filter
	// FilterNames lists those filters, as far as they are known, for hints.
	FilterNames() []string
	// Untracked is told that the output depends on chance, the clock or the machine.
	Untracked(what string)
}

// An Engine renders templates. It is safe for concurrent use.
type Engine struct {
	filters map[string]builtin
	tests   map[string]builtin
	globals map[string]py.Value
	// parsed is keyed by a template's whole text, on which alone a parse depends, so it is never stale.
	parsed      sync.Map
	parsedBytes atomic.Int64
}

// A builtin is a filter or a test.
type builtin func(f *frame, value py.Value, args py.Args) py.Value

// NewEngine returns an engine, which parses each distinct text once.
func NewEngine() *Engine {
	return &Engine{filters: builtinFilters(), tests: builtinTests(), globals: builtinGlobals()}
}

// Render renders a template with the entries of vars as its variables. It may change their values.
func (e *Engine) Render(ctx context.Context, source Source, vars *py.Dict, environment Environment) (text string, err error) {
	r := &render{
		Engine: e, ctx: ctx, environment: environment, out: &py.Builder{}, at: diag.Pos{File: source.Name},
		loaded: map[string]*template{}, chosen: map[string]builtin{},
	}
	defer func() {
		if thrown := recover(); thrown != nil {
			err = r.explain(thrown)
		}
	}()
	py.Check(ctx.Err())
	given := variables{}
	for _, name := range vars.Names() {
		given[name] = py.Lazy(func() py.Value { return vars.Field(name) })
	}
	r.renderTemplate(r.compile(source), given)
	return r.out.String(), nil
}

func (e *Engine) parse(source Source) *syntax.Template {
	text := string(source.Text)
	if tree, ok := e.parsed.Load(text); ok {
		return tree.(*syntax.Template)
	}
	checkEncoding(source.Name, text)
	tree, fault := syntax.Parse(text)
	if fault != nil {
		err := py.Errorf("%s", fault.Message).WithHint(fault.Hint)
		err.Pos = position(source.Name, fault.Pos)
		panic(err)
	}
	if e.parsedBytes.Add(int64(len(text))) <= cacheBytes {
		e.parsed.Store(text, tree)
	}
	return tree
}

func checkEncoding(name, text string) {
	for i, r := range text {
		if r == '\uFFFD' && !strings.HasPrefix(text[i:], "\uFFFD") {
			err := py.Errorf("the template is not UTF-8").WithHint("save it as UTF-8, or use input_type: copy for a file that is no template")
			err.Pos = diag.Pos{File: name, Line: 1 + strings.Count(text[:i], "\n")}
			panic(err)
		}
	}
}

func position(file string, at syntax.Pos) diag.Pos {
	return diag.Pos{File: file, Line: at.Line, Column: at.Column}
}

package jsonnet

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A project is files in memory. Its entry is main.
type project map[string]string

func (f project) program() *Program {
	open := func(name string) File {
		path, _ := filepath.Abs(filepath.Join("/project", name))
		return File{Path: path, Content: []byte(f[name])}
	}
	return &Program{
		Main: open("main"),
		Import: func(_, name string) (File, error) {
			if _, ok := f[name]; !ok {
				return File{}, errors.New("no such file")
			}
			return open(name), nil
		},
		Display: filepath.Base,
		Trace:   func(*diag.Diagnostic) {},
	}
}

func evaluate(t *testing.T, g *Engine, p *Program) string {
	t.Helper()
	result, err := g.Evaluate(t.Context(), p)
	if err != nil {
		t.Error(err)
	}
	return pyfmt.Repr(result)
}

func TestEveryEvaluationAsksForEveryImport(t *testing.T) {
	files := project{"main": "[import 'a', import 'a']", "a": "[import 'b', importstr 'b', importbin 'b']"}
	var g Engine
	for _, digit := range "121" {
		files["b"] = string(digit)
		p := files.program()
		var asked []string
		open := p.Import
		p.Import = func(from, name string) (File, error) {
			asked = append(asked, name)
			return open(from, name)
		}
		want := fmt.Sprintf("[[%[1]c, '%[1]c', [%[1]d]], [%[1]c, '%[1]c', [%[1]d]]]", digit)
		if got := evaluate(t, &g, p); got != want || !slices.Equal(asked, []string{"a", "b"}) {
			t.Errorf("got %s after asking for %v, want %s", got, asked, want)
		}
	}
}

func TestImportedText(t *testing.T) {
	files := project{
		"main":   "\ufeff[importstr 'text', importbin 'text', importbin 'binary', import 'block', std.endsWith(std.thisFile, 'main')]\r\n",
		"text":   "a\r\nb\r",
		"binary": "\x89\r\n",
		"block":  "|||\r\n  x\r\n|||\r\n",
	}
	const want = `['a\nb\n', [97, 10, 98, 10], [137, 13, 10], 'x\n', True]`
	if got := evaluate(t, new(Engine), files.program()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLineEndsOfTheMainFile(t *testing.T) {
	for _, c := range []struct {
		mode         Mode
		source, want string
	}{
		{Go, "|||\r\n  x\r\n|||", `'x\n'`},
		{CPP, "|||\r\n  x\r\n|||", `'x\r\n'`},
		{CPP, "|||\r\n  x\r\n\r\n  y\r\n|||", `'x\n\ny\n'`},
	} {
		p := project{"main": c.source}.program()
		p.Mode = c.mode
		if got := evaluate(t, new(Engine), p); got != c.want {
			t.Errorf("%q in mode %d: got %s, want %s", c.source, c.mode, got, c.want)
		}
	}
}

func TestImportedJSONEqualsTheSameTextAsCode(t *testing.T) {
	for _, text := range []string{
		`{"b": [1, -0, 1.0, 1e2, 12345678901234567890123, null], "a": {"é\ud83d\ude00\/": true}}`, `{"a": 1, "a": 2}`, `{"a": 1, /* c */ b: 2,}`,
		`[NaN]`, `[1, 1e999][0]`, `["\ud83d"]`, `["\ud83d\u0041"]`, `["\\ud83d"]`, "[\"a\nb\"]", "\ufeff[1]\r\n", `[01]`, ``,
	} {
		var results [2]string
		for i, name := range []string{"f.json", "f.jsonnet"} {
			printed, err := new(Engine).EvaluateJSON(t.Context(), project{"main": "import '" + name + "'", name: text}.program())
			results[i] = strings.ReplaceAll(fmt.Sprint(string(printed), err), name, "")
		}
		if results[0] != results[1] {
			t.Errorf("%s: %q", text, results)
		}
	}
}

func TestConcurrentEvaluationsShareCodeAndNothingElse(t *testing.T) {
	files := project{
		"main": "function(f='<%s>') (import 'lib')(f)",
		"lib": `local list = ['x'], fixed = {a: 'é', b: list}, n = std.extVar('n');
			function(f) f % std.asciiUpper(std.lines((fixed + {b+: [n]}).b)[:-1]) + fixed.a[0] + (import 'd.json').k`,
		"d.json": `{"k": 1}`,
	}
	var g Engine
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range 50 {
				p := files.program()
				p.Mode, p.Vars = Mode(worker%2), map[string]string{"n": fmt.Sprintf("%d.%d", worker, i)}
				if got, want := evaluate(t, &g, p), fmt.Sprintf(`'<X\n%d.%d>é1'`, worker, i); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}
	group.Wait()
	if len(g.units.entries) != 2*len(files) {
		t.Errorf("%d files were compiled", len(g.units.entries))
	}
}

func TestTraceIsReportedOnceAndBeforeAFailure(t *testing.T) {
	p := project{"main": "\nlocal o = {a: std.trace('a: 1 b', 1)}; o.a + o.a + {}"}.program()
	var notes []string
	p.Trace = func(d *diag.Diagnostic) { notes = append(notes, d.Error()) }
	if _, err := new(Engine).Evaluate(t.Context(), p); err == nil || !slices.Equal(notes, []string{"main:2: trace: a: 1 b"}) {
		t.Errorf("got %q, %v", notes, err)
	}
}

func TestCancellingStopsAnEvaluation(t *testing.T) {
	for _, endless := range []string{
		"local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(99)",
		"local r = std.range(1, 1000); [1 for a in r for b in r for c in r for d in r if false]",
		"local a = std.foldl(function(a, _) [a, a], std.range(1, 99), []); a == a",
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			p := project{"main": "assert std.native('cancel')() == null; " + endless}.program()
			p.Natives = []Native{{Name: "cancel", Call: func([]value.Value) (*Data, error) {
				cancel()
				synctest.Wait() // the interrupt comes from another goroutine, and a limit could be reached before it runs
				return &Data{}, nil
			}}}
			if _, err := new(Engine).Evaluate(ctx, p); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", endless, err)
			}
		})
	}
}

package jsonnet

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-jsonnet"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// files is a project in memory, whose entry is main.
type files map[string]string

func (f files) program() *Program {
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

func evaluate(t *testing.T, e *Engine, p *Program) string {
	t.Helper()
	result, err := e.Evaluate(p)
	if err != nil {
		t.Error(err)
	}
	return pyfmt.Repr(result)
}

func TestEveryEvaluationAsksForEveryImport(t *testing.T) {
	project := files{"main": "[import 'a', import 'a']", "a": "[import 'b', importstr 'b', importbin 'b']"}
	var e Engine
	for _, digit := range "121" {
		project["b"] = string(digit)
		p := project.program()
		var asked []string
		open := p.Import
		p.Import = func(from, name string) (File, error) {
			asked = append(asked, name)
			return open(from, name)
		}
		want := fmt.Sprintf("[[%[1]c, '%[1]c', [%[1]d]], [%[1]c, '%[1]c', [%[1]d]]]", digit)
		if got := evaluate(t, &e, p); got != want || !slices.Equal(asked, []string{"a", "b", "b", "b"}) {
			t.Errorf("got %s after asking for %v, want %s", got, asked, want)
		}
	}
}

func TestImportedText(t *testing.T) {
	project := files{
		"main":   "\ufeff[importstr 'text', importbin 'text', importbin 'binary', import 'block', std.endsWith(std.thisFile, 'main')]\r\n",
		"text":   "a\r\nb\r",
		"binary": "\x89\r\n",
		"block":  "|||\r\n  x\r\n|||\r\n",
	}
	const want = `['a\nb\n', [97, 10, 98, 10], [137, 13, 10], 'x\n', True]`
	if got := evaluate(t, new(Engine), project.program()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestConcurrentEvaluationsShareParsesAndNothingElse(t *testing.T) {
	project := files{"main": "function(f='<%s>') (import 'lib')(f)", "lib": "function(f) f % std.asciiUpper(std.extVar('n')[1:])"}
	var e Engine
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range 50 {
				p := project.program()
				p.Vars = map[string]string{"n": fmt.Sprintf("-x%d.%d", worker, i)}
				if got, want := evaluate(t, &e, p), fmt.Sprintf("'<X%d.%d>'", worker, i); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}
	group.Wait()
	if _, err := e.Evaluate(project.program()); err == nil {
		t.Error("a variable outlived its evaluation")
	}
	if len(e.parses.entries) > 2*len(project) || len(e.idle) > 4 {
		t.Errorf("%d parses and %d machines", len(e.parses.entries), len(e.idle))
	}
}

func TestAnotherVMSeesNoDifference(t *testing.T) {
	const source = "[std.objectFieldsAll(std), std.native('$decimal'), '%s%d' % ['a', 'b'[0:]]]"
	stock := func() string { return fmt.Sprint(jsonnet.MakeVM().EvaluateAnonymousSnippet("main", source)) }
	before := stock()
	evaluate(t, new(Engine), files{"main": "std.prune(['%d' % 1, 'abc'[1:]])"}.program())
	if after := stock(); after != before || !strings.Contains(after, "<std>") {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
}

func TestDataIsAskedForOnceAndOnlyIfRead(t *testing.T) {
	var wide []value.Entry
	for i := range 10 {
		wide = append(wide, value.Field(fmt.Sprint("k", i), value.NewList(slices.Repeat([]value.Value{value.NewInt(int64(i))}, partSize(1))...)))
	}
	otherKeys := append(slices.Clone(wide), value.Entry{Key: value.NewInt(80), Value: value.NewDate("2024-01-02")})
	p := files{"main": `
		local data = std.extVar('$data'), all = data('all');
		[std.objectFields(all), all.a.wide.k7[:1], data('A').text, all.a.other['80'], std.length(all.a.wide), (all.a + {text+: '!'}).text]`}.program()
	var asked []string
	p.Data = func(key string) (*Data, error) {
		if asked = append(asked, key); key == "all" {
			return &Data{Keys: map[string]string{"a": "A", "b": "B"}}, nil
		}
		return &Data{Value: value.NewMap(
			value.Field("wide", value.NewMap(wide...)), value.Field("other", value.NewMap(otherKeys...)), value.Field("text", value.NewString("x")))}, nil
	}
	want := fmt.Sprintf("[['a', 'b'], [7], 'x', '2024-01-02', %d, 'x!']", len(wide))
	if got := evaluate(t, new(Engine), p); got != want || !slices.Equal(asked, []string{"all", "A"}) {
		t.Errorf("got %s after asking for %v, want %s", got, asked, want)
	}
}

func TestTraceIsReportedOnceWhenTheEvaluationFails(t *testing.T) {
	p := files{"main": "\nstd.trace('a: 1 b', 1) + {}"}.program()
	var notes []string
	p.Trace = func(d *diag.Diagnostic) { notes = append(notes, d.Error()) }
	if _, err := new(Engine).Evaluate(p); err == nil || !slices.Equal(notes, []string{"main:2: trace: a: 1 b"}) {
		t.Errorf("got %q, %v", notes, err)
	}
}

func TestErrors(t *testing.T) {
	project := files{
		"lib":    "{\n  name(svc)::\n    'é' + svc.nane,\n}",
		"broken": "{a: 1\n b: 2}",
		"latin1": "'a'\n'\xe9'",
	}
	for _, c := range []struct{ source, message, detail, hint string }{
		{"local lib = import 'lib';\n{out: [lib.name({name: 1})]}", `lib:3:15: the object has no field "nane"`, "from main:2:8\nwhile evaluating out[0]", `did you mean "name"?`},
		{"{a: {x: 1, y: 2}}.a.missing", `main:1:21: the object has no field "missing"`, "", "it has x, y"},
		{"std.lenth([])", `main:1:5: the object has no field "lenth"`, "", `did you mean "length"?`},
		{"{a: null}.a.b", "main:1:1: a value of type null has no fields or items", "", "is null"},
		{"{a: '%d' % 'x'}", "main:1:5: format required number at 0, got string", "while evaluating a", ""},
		{"'%(a)s' % {}", "main:1:1: no such field: a", "", ""},
		{"error 'My words.\nMore'", "main:1:1: My words.", "More", ""},
		{"{assert false : 'Too big'}", "main:1:2: Too big", "", ""},
		{"local replicas = 1; replcas", "main:1:21: unknown variable: replcas", "", `did you mean "replicas"?`},
		{"import 'broken'", "broken:2:2: expected a comma before next field", "", ""},
		{"{a:\n  import 'nowhere'}", "main:2:3: no such file", "while evaluating a", ""},
		{"importstr 'latin1'", "latin1:2: the file is not UTF-8 text", "", "importbin"},
		{"{\n<<<<<<< HEAD\n}", "main:2:1: the file has an unresolved merge conflict", "", ""},
		{"{a: {f(x): x}}", "main: a function cannot be written out", "while evaluating a.f", "::"},
		{"function(name) name", "main: missing argument: name", "", "give name a default"},
		{"std.extVar('env')", "main:1:1: undefined external variable: env", "", "--vars"},
		{"local f(n) = 1 + f(n); f(1)", "main:1:18: calls or values are nested more than 5000 deep", "", "never stops"},
	} {
		project["main"] = c.source
		_, err := new(Engine).Evaluate(project.program())
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || d.Error() != c.message || d.Detail != c.detail || !strings.Contains(d.Hint, c.hint) {
			t.Errorf("%s\n got %v\n%#v\nwant %q", c.source, err, d, c)
		}
	}
}

func TestErrorOfANativeKeepsItsOwnPosition(t *testing.T) {
	own := diag.Errorf(diag.Pos{File: "other.yml", Line: 3}, "broken")
	p := files{"main": "std.native('f')()"}.program()
	p.Natives = []Native{{Name: "f", Call: func([]any) (any, error) { return nil, own }}}
	if _, err := new(Engine).Evaluate(p); !errors.Is(err, own) {
		t.Errorf("got %v", err)
	}
}

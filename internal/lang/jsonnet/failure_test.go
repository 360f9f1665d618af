package jsonnet

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func TestErrors(t *testing.T) {
	files := project{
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
		{"'%(a)s' % {}", `main:1:1: the object has no field "a"`, "", "is empty"},
		{"error 'My words.\nMore'", "main:1:1: My words.", "More", ""},
		{"error {A: 1}", `main:1:1: {"A": 1}`, "", ""},
		{"{assert false : 'Too big'}", "main:1:2: Too big", "", ""},
		{"std.parseInt('Hunter2')", "main:1:1: Hunter2 is not a base 10 integer", "", ""},
		{"std.map(std.parseHex, ['X'])", "main:1:1: X is not a base 16 integer", "while evaluating [0]", ""},
		{"std.removeAt([1], 5)", "main:1:1: index 5 is out of bounds, not within [0, 1)", "", ""},
		{"std.join(1, [])", "main:1:1: the argument sep of std.join must be a string or an array, not a number", "", ""},
		{"[1==-1, 1==-1, 1 + {}]", "main:1:16: the operator + cannot take a number and an object", "while evaluating [2]", ""},
		{"(function(name) 1)(nane=1)", "main:1:1: the function has no parameter nane", "", `did you mean "name"?`},
		{"(function(a) 1)(1, a=1)", "main:1:1: the argument a is given twice", "", ""},
		{"(function(a) 1)(1, 2)", "main:1:1: too many arguments: the function takes 1, and got 2", "", ""},
		{"(function(a=1, b) 1)(1)", "main:1:1: missing argument: b", "", ""},
		{"std.native('none')()", "main:1:1: what is called must be a function, not null", "", "std.native gives null"},
		{"{a: 1} + {a: super.b}", `main:1:14: super has no field "b"`, "while evaluating a", ""},
		{"local replicas = 1; replcas", "main:1:21: unknown variable: replcas", "", `did you mean "replicas"?`},
		{"if false then self", "main:1:15: self can be used only inside an object", "", ""},
		{"import 'broken'", "broken:2:2: expected a comma before next field", "", ""},
		{"{a:\n  import 'nowhere'}", "main:2:3: no such file", "while evaluating a", ""},
		{"importstr 'latin1'", "latin1:2: the file is not UTF-8 text", "", "importbin"},
		{"{\n<<<<<<< HEAD\n}", "main:2:1: the file has an unresolved merge conflict", "", ""},
		{"{a: {f(x): x}}", "main:1:6: a function cannot be written out", "while evaluating a.f", "::"},
		{"function(name) name", "main:1:1: missing argument: name", "", "give name a default"},
		{"std.extVar('env')", "main:1:1: undefined external variable: env", "", "--vars"},
		{"local f(n) = 1 + f(n); f(1)", "main:1:18: calls or values are nested more than 5000 deep", "", "never stops"},
	} {
		files["main"] = c.source
		_, err := new(Engine).Evaluate(t.Context(), files.program())
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || d.Error() != c.message || d.Detail != c.detail || !strings.Contains(d.Hint, c.hint) {
			t.Errorf("%s\n got %v\n%#v\nwant %q", c.source, err, d, c)
		}
	}
}

func TestLongTraceIsShortenedInTheMiddle(t *testing.T) {
	_, err := new(Engine).Evaluate(t.Context(), project{"main": "local a(n) = b(n),\nb(n) = if n == 0 then error 'x' else a(n - 1);\na(50)"}.program())
	lines := strings.Split(diag.All(err)[0].Detail, "\n")
	if len(lines) != shownFrames || lines[5] != "... 91 more" || lines[len(lines)-1] != "from main:3:1" {
		t.Errorf("got %q", lines)
	}
}

func TestErrorOfANativeKeepsItsOwnPosition(t *testing.T) {
	p := project{"main": "std.native('f')()"}.program()
	p.Natives = []Native{{Name: "f", Call: func([]value.Value) (*Data, error) {
		return nil, diag.Errorf(diag.Pos{File: "other.yml", Line: 3}, "broken")
	}}}
	if _, err := new(Engine).Evaluate(t.Context(), p); err == nil || err.Error() != "other.yml:3: broken" {
		t.Errorf("got %v", err)
	}
}

func TestRunawayProgramsFailAtTheirLine(t *testing.T) {
	const deep, cyclic = "nested more than", "local o = {x: o}, a = [a]; "
	programs := map[string]string{
		"local a = a; a":                    deep,
		"{a: $}":                            deep,
		"import 'main'":                     deep,
		"{assert (self + {}).a == 1, a: 1}": deep,
		"local f() = f()" + strings.Repeat(" + 1", 10_000) + "; f()":                   deep,
		"local f(n) = f(n + 1) tailstrict; f(0)":                                       "has not ended",
		"local f(s) = f('<%s>' % s) tailstrict; f('')":                                 "has not ended after 104",
		"local r = std.range(1, 1e4); [x for x in r for y in r]":                       "an array would have",
		"local g(p) = function(n) g(n + 1)(n) tailstrict; g(0)(0)":                     "has not ended after 104",
		"local f(s) = f(s + s) tailstrict; f('x')":                                     "a string would be longer",
		"local f(a) = f([1] + a) tailstrict; f([])":                                    "has not ended after 104",
		"local f(n) = local a = f(n + 1); if n == 40 then 1 else [a, a]; f(0)":         "too large to write out",
		"local f(n) = if n == 40 then 1 else {a: f(n + 1), b: f(n + 1)}; f(0) == f(0)": "too large to write out",
		"local s = std.repeat('x', 1e6); {a: std.repeat([s], 200)}":                    "the text of a value would be longer",
		"local f(o) = f(o + o) tailstrict; f({})":                                      "an object would be",
		"std.range(0, 1e9)":                                   "an array would have",
		"std.makeArray(1e9, std.id)":                          "an array would have",
		"std.repeat('x', 1e15)":                               "a string would be longer",
		"'%9999999999d' % 1":                                  "a string would be longer",
		"std.parseJson(std.repeat('[', 1e5))":                 "std.parseJson cannot read",
		"std.parseYaml(std.repeat('[', 1e5))":                 "std.parseYaml cannot read",
		strings.Repeat("[", 100_000):                          "are nested more than 1000",
		strings.Repeat("local a = ", 10_000):                  "are nested more than 1000",
		strings.Repeat("-", 100_000) + "1":                    "a chain of more than",
		strings.Repeat("local a = 1, b = 2; ", 100_000) + "1": "a chain of more than",
	}
	for _, use := range []string{
		"a", "o == o", "a < a", "'' + o", "std.manifestJson(a)", "std.manifestYamlDoc(o)", "std.manifestToml({a: a})",
		"std.manifestPython(o)", "std.prune(o)", "std.mergePatch(o, o)", "std.flattenDeepArray(a)", "std.sort([a, a])",
	} {
		programs[cyclic+use] = deep
	}
	for source, want := range programs {
		_, err := new(Engine).Evaluate(t.Context(), project{"main": source}.program())
		if !mentions(err, want) || !strings.HasPrefix(err.Error(), "main:1:") {
			t.Errorf("%.60s: got %v, want %q", source, err, want)
		}
	}
}

func TestLongInputsNeedNoStack(t *testing.T) {
	const count = 20_000
	for _, source := range []string{
		"local f(i) = assert true; if i == n then i else local next = i + 1; f(next) tailstrict; f(0)",
		"std.foldl(function(o, i) o + {a+: 1}, r, {}).a",
		"std.length(std.foldr(function(i, o) {['k' + i]: i} + o, r, {}))",
		"local o = std.foldl(function(o, i) o + {['k' + i]: 1, ['k' + (i + 1)]: 0}, r, {}); std.sum([std.get(o, 'k' + (i - 1), 1) for i in r])",
		"std.length(std.foldl(function(s, i) s + 'é', r, ''))",
		"std.length(std.flattenArrays([[i] for i in r]))",
		"std.length(std.setUnion(r, std.setInter(r, std.setDiff(std.set(r), []))))",
		"if std.all([true for i in r]) && !std.any([false for i in r]) && r == r then n",
		"std.length(std.split(std.repeat(',', n - 1), ','))",
		"std.length(std.base64DecodeBytes(std.base64(std.repeat('a', n))))",
		"std.maxArray(r)",
		"local s = std.foldl(function(s, i) '<%s%s' % [s, 'é'], r, ''); if s == std.repeat('<', n) + std.repeat('é', n) then n",
		"local s = std.foldl(function(s, i) std.join(',', [s, '' + i]), r, '0'); std.parseInt(std.split(s, ',')[n])",
		"local f(i, same) = if i == 60 * n then i / 60 else f(i + 1, same) tailstrict; f(0, r)",
		"std.length([x for x in r for y in std.range(1, 11)]) / 11",
		"std.length(std.stripChars(std.repeat(' ', n) + std.repeat('a', n), ' '))",
	} {
		for _, mode := range []Mode{Go, CPP} {
			p := project{"main": fmt.Sprintf("local n = %d, r = std.range(1, n); %s", count, source)}.program()
			p.Mode = mode
			if got := evaluate(t, new(Engine), p); got != fmt.Sprint(count) {
				t.Errorf("%s in mode %d: got %s", source, mode, got)
			}
		}
	}
}

package jsonnet

import (
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/python/pyfmt"
)

// Results are in Python's notation.
const fails = "an error"

func outcome(t *testing.T, g *Engine, source string, mode Mode) string {
	p := project{"main": source}.program()
	p.Mode = mode
	result, err := g.Evaluate(t.Context(), p)
	if err != nil {
		return fails
	}
	return pyfmt.Repr(result)
}

func TestWhereTheModesDiffer(t *testing.T) {
	var g Engine
	for _, c := range []struct{ source, cpp, golang string }{
		{`std.manifestJsonMinified([0.1, '\u007f'])`, `'[0.10000000000000001,"\\u007f"]'`, `'[0.1,"\x7f"]'`},
		{`std.parseYaml('[yes, ~, 0644, 1e3, 1e+3, 0e+1, {on: 1, a: }]')`,
			`['yes', '~', '0644', '1e3', 1000, '0e+1', {'a': '', 'on': 1}]`, `[True, None, 420, 1000, 1000, 0, {'a': None, 'true': 1}]`},
		{`std.parseYaml('{null: .inf}')`, `{'null': '.inf'}`, fails},
		{`std.isInteger(4503599627370497)`, "False", "True"},
		{`std.toString(std.parseJson('-0'))`, "'0'", "'-0'"},
		{`std.parseJson('"\\ud83d"')`, fails, "'\ufffd'"},
		{`(std {floor(x):: 9}).round(1)`, "9", "1"},
		{`(std {toString(x):: 'mine'}).escapeStringJson(1)`, `'"mine"'`, `'"1"'`},
		{`(function(a, a) a)(1, 2)`, fails, "2"},
		{`std.char(-0.5)`, `'\x00'`, fails},
		{`std.splitLimit('ab', '', 1)`, "['', 'ab']", fails},
		{`std.objectRemoveKey({a: 1}, 1)`, "{'a': 1}", fails},
		{`std.flatMap(function(c) null, 'ab')`, "''", fails},
		{`std.contains([], error 'x')`, "False", fails},
		{`std.manifestJsonEx(1, error 'x') + std.manifestYamlDoc({a: 1}, error 'x')`, `'1"a": 1'`, fails},
		{`std.member([1, error 'x'], 1)`, fails, "True"},
		{`std.minArray([{}])`, fails, "{}"},
		{`1 << 63`, fails, "-9223372036854775808"},
		{`std.base64Decode('YQ\n=\n=\n\n')`, fails, "'a'"},
		{`std.asciiUpper([])`, fails, "''"},
	} {
		if cpp, golang := outcome(t, &g, c.source, CPP), outcome(t, &g, c.source, Go); cpp != c.cpp || golang != c.golang {
			t.Errorf("%s: got %s and %s, want %s and %s", c.source, cpp, golang, c.cpp, c.golang)
		}
	}
}

func TestWhatBothModesAcceptAndFaultsThatNeitherCopies(t *testing.T) {
	var g Engine
	for source, want := range map[string]string{
		`[1_000, std.isNull(null), std.id(1), std.sha1('')[:4], std.sha3(str='')[:4]]`:           "[1000, True, 1, 'da39', 'a69f']",
		`[std.filter(function(x, y=1) true, [1]), std.makeArray(1, function(i, j=2) j)]`:         "[[1], [2]]",
		`[std.equals(x=1, y=1), std.modulo(a=3, b=2), std.log(n=1), std.native(name='x')]`:       "[True, 1, 0, None]",
		`[std.removeAt([1], at=0), std.removeAt([1], i=0), std.objectFieldsEx({}, hidden=true)]`: "[[], [], []]",
		`(function(a, b=a) b)(1) tailstrict`:                                                     "1",
		`[std.pow(n=2, x=3), std.range(to=3, from=1)]`:                                           "[9, [1, 2, 3]]",
		`['a\u0000b'[0:3], std.base64('\u0000'), std.manifestJson('\u0000')]`:                    `['a\x00b', 'AA==', '"\\u0000"']`,
		`std.parseYaml('a: &x {b: !!int "1"}\nc: {<<: *x}')`:                                     "{'a': {'b': 1}, 'c': {'b': 1}}",
		`std.parseYaml('# c\n---\n---\n{}\n...\nb: 1')`:                                          "[None, {}, {'b': 1}]",
		`std.parseYaml('---\na: |\n  x ---\n')`:                                                  `[{'a': 'x ---\n'}]`,
		`[std.parseYaml('\ufeffa:\tb'), std.parseYaml('')]`:                                      "[{'a': 'b'}, None]",
		`[std.decodeUTF8([195, 97, 192, 128]), std.char(55296)]`:                                 "['\ufffda\ufffd\ufffd', '\ufffd']",
		`std.manifestToml({'': 1})`:                                                              `"'' = 1"`,
		`std.makeArray(2, std.char)`:                                                             `['\x00', '\x01']`,
		`std.objectRemoveKey({a: [1]}, 'a') + {a+: [2]}`:                                         "{'a': [2]}",
		`std.log10(1000)`: "2.9999999999999996",
	} {
		for _, mode := range []Mode{Go, CPP} {
			if got := outcome(t, &g, source, mode); got != want {
				t.Errorf("%s in mode %d: got %s, want %s", source, mode, got, want)
			}
		}
	}
	for _, source := range []string{
		`std.parseYaml('a: b: c')`, `std.parseYaml('a: *unknown')`, `std.parseYaml('a:\n\tb: 1')`, `std.parseYaml('[a]: 1')`, `std.parseYaml('[a')`,
		`std.sum(['a'])`, `std.flatMap(function(x) 'x', [1])`, `std.base64([-1])`, `std.base64([1.5])`, `std.trim([])`, `std.parseJson('1\u00002')`,
		`std.parseJson('1E400')`, `std.splitLimit('a', '', -1)`, `std.manifestYamlDoc(std.id)`, `std.sum([1e308, 1e308])`, `std.avg([1e308, 1e308])`,
	} {
		for _, mode := range []Mode{Go, CPP} {
			if got := outcome(t, &g, source, mode); got != fails {
				t.Errorf("%s in mode %d: got %s", source, mode, got)
			}
		}
	}
}

// Adding to std makes it run the library's definitions, which the natives that stand in for them must equal.
func TestNativesAgreeWithTheirDefinitions(t *testing.T) {
	var g Engine
	for seed := range uint64(3000) {
		source, mode := newGenerator(seed).program(), Mode(seed%2)
		native, defined := outcome(t, &g, source, mode), outcome(t, &g, "local plain = std; local std = plain + {}; "+source, mode)
		if native != defined && !mayMeetAFault(source) {
			t.Fatalf("%s in mode %d\nnative: %s\ndefined: %s", source, mode, native, defined)
		}
	}
}

// mayMeetAFault reports whether a program calls a function whose definition makes nonsense of some values.
func mayMeetAFault(source string) bool {
	return slices.ContainsFunc([]string{"std.sum", "std.avg", "std.trim", "std.flatMap", "std.base64(", "std.manifestToml"}, func(name string) bool {
		return strings.Contains(source, name)
	})
}

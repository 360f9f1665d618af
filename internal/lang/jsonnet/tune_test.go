package jsonnet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	"github.com/google/go-jsonnet/astgen"
)

// compare evaluates generated programs with go-jsonnet alone and with the rewrites alone.
// Both must fail, or print the same. The bomb in the generators shows a value that is forced too early.
func compare(t *testing.T, count int, generate func(g generator) string) {
	t.Helper()
	compareAs(t, "main", count, generate)
}

func compareAs(t *testing.T, name string, count int, generate func(g generator) string) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(7, uint64(len(t.Name()))))}
	var engine Engine
	succeeded := 0
	for range count {
		source := generate(g)
		want, stockErr := jsonnet.MakeVM().EvaluateAnonymousSnippet("main", source)
		p := files{"main": source}.program()
		p.Main.Path = name
		got := engine.run(p, rewrites{tune: true}, true)
		if (stockErr == nil) != (got.err == nil) || got.printed != want {
			t.Fatalf("%s\nstock: %s %v\ntuned: %s %v", source, want, stockErr, got.printed, got.err)
		}
		if stockErr == nil {
			succeeded++
		}
	}
	if succeeded < count/5 || succeeded == count {
		t.Errorf("%d of %d programs succeeded, so one outcome is hardly tested", succeeded, count)
	}
}

type generator struct{ *rand.Rand }

const bomb = "(error 'forced')"

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) several(most int, separator string, item func() string) string {
	items := make([]string, g.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, separator)
}

// mostly returns a value of any type now and then.
func (g generator) mostly(usual string) string {
	if g.IntN(8) == 0 {
		return g.value(2)
	}
	return usual
}

func (g generator) text() string {
	return "'" + g.several(6, "", func() string { return g.pick("a", "a", "b", "Z", "z", "@[`{", "é", "É", "😀", " ", `\u0000`, `\n`) }) + "'"
}

func (g generator) number() string {
	if g.IntN(3) == 0 {
		return g.pick("0.5", "(-0.5)", "(-0)", "(-1.5)", "1e15", "9007199254740993", "1.2345678901234567e19", "(-1e25)", "1e-7")
	}
	return fmt.Sprintf("(%d)", g.IntN(13)-4)
}

func (g generator) array(depth int) string {
	return "[" + g.several(4, ", ", func() string { return g.value(depth - 1) }) + "]"
}

func (g generator) object(depth int) string {
	var members []string
	for _, name := range []string{"a", "b", "'é'", "''"} {
		if g.IntN(4) > 0 {
			members = append(members, name+g.pick(":", ":", ":", "::", ":::")+" "+g.value(depth-1))
		}
	}
	if g.IntN(12) == 0 {
		members = append(members, "assert false")
	}
	return "({" + strings.Join(members, ", ") + "}" + g.pick("", "", " + {a: null}", " + {c: self.b}") + ")"
}

func (g generator) value(depth int) string {
	switch n := g.IntN(20); {
	case n < 3 && depth > 0:
		return g.array(depth)
	case n < 6 && depth > 0:
		return g.object(depth)
	case n < 11:
		return g.text()
	case n < 16:
		return g.number()
	case n < 19:
		return g.pick("null", "null", "true", "false", "[]", "{}")
	}
	return g.pick(bomb, "(function(x) x)")
}

// use looks at a result in ways that force more or less of it.
func (g generator) use(expression string) string {
	return fmt.Sprintf(g.pick("%s", "%s", "%s", "std.length(%s)", "std.type(%s)", "(%s)[0]"), expression)
}

func TestFormatEqualsStock(t *testing.T) {
	compare(t, 2000, func(g generator) string {
		keyed := g.IntN(3) == 0
		var values []string
		format := g.several(3, "", func() string {
			if g.IntN(15) == 0 {
				return g.pick("%", "%(a", "%q", "%5%", "%(a)%", "%*d", "%.*f", "%ld", "%.s", "%5-s", "%é")
			}
			key := ""
			if keyed || g.IntN(20) == 0 {
				key = g.pick("(a)", "(a)", "(b)", "(é)", "()", "(c)", "(%)")
			}
			code := g.pick("s", "s", "s", "s", "d", "d", "i", "u", "5s", "-4s", ".1s", "03d", "+d", " .3d", "#x", "X", "o", ".2f", "e", "g", "c")
			if strings.HasSuffix(code, "s") {
				values = append(values, g.value(1))
			} else {
				values = append(values, g.mostly(g.number()))
			}
			return g.pick("", "x", "é ", "%%", "(") + "%" + key + code + g.pick("", "", "%%", ")s")
		})
		given := "[" + strings.Join(values, ", ") + "]"
		if keyed {
			given = g.object(1)
		} else if len(values) == 1 && g.IntN(2) == 0 {
			given = values[0]
		}
		return fmt.Sprintf(g.pick(
			"%s %% %s",
			"local v = %[2]s; %[1]s %% v",
			"local f = %s; f %% %s",
			"std.format(%s, %s)",
			"std.format(vals=%[2]s, str=%[1]s)",
			"local f = %s; f %% (f %% %s)",
			"'%%s|%%s' %% [%[1]s %% %[2]s, '%%(a)s' %% {a: %[1]s %% %[2]s}]",
		), g.mostly("'"+format+"'"), g.mostly(given))
	})
}

func TestModuloEqualsStock(t *testing.T) {
	compare(t, 300, func(g generator) string { return g.mostly(g.number()) + " % " + g.mostly(g.number()) })
}

func TestSliceEqualsStock(t *testing.T) {
	compare(t, 1000, func(g generator) string {
		bound := func() string { return g.mostly(g.pick("null", g.number(), g.number())) }
		return g.use(fmt.Sprintf(g.pick("%s[%s:%s:%s]", "std.slice(%s, %s, %s, %s)"),
			g.mostly(g.pick(g.text(), g.array(1))), bound(), bound(), g.mostly(g.pick("null", "null", "1", "1", "2", "0", "(-1)"))))
	})
}

func TestStringFunctionsEqualStock(t *testing.T) {
	compare(t, 1500, func(g generator) string {
		if g.IntN(3) == 0 {
			return fmt.Sprintf("std.%s(%s)", g.pick("asciiUpper", "asciiLower"), g.mostly(g.text()))
		}
		short := g.mostly(g.pick("'a'", "'aa'", "'é'", "''", g.text()))
		return fmt.Sprintf(g.pick("std.findSubstr(%s, %s)", "std.split(%[2]s, %[1]s)"), short, g.mostly(g.text()))
	})
}

func TestInlinedFunctionsEqualStock(t *testing.T) {
	compare(t, 1500, func(g generator) string {
		switch g.IntN(3) {
		case 0:
			return fmt.Sprintf("std.%s(%s)", g.pick("toString", "toString", "isString", "isNumber", "isBoolean", "isObject", "isArray", "isFunction"), g.value(2))
		case 1:
			return fmt.Sprintf("std.%s(%s)", g.pick("objectFields", "objectFieldsAll"), g.mostly(g.object(1)))
		}
		return fmt.Sprintf(g.pick("std.objectHas(%s, %s)", "std.objectHasAll(%s, %s)", "%[2]s in %[1]s"), g.mostly(g.object(1)), g.mostly(g.pick("'a'", "'b'", "'x'")))
	})
}

func TestPruneEqualsStock(t *testing.T) {
	compare(t, 1000, func(g generator) string {
		return g.use("std.prune(" + g.pick(g.object(3), g.array(3), g.value(1)) + ")")
	})
}

// expression makes programs that bind, shadow and capture a few names in every way. All values are numbers.
func (g generator) expression(depth int) string {
	name := func() string { return g.pick("a", "b", "c") }
	if depth == 0 {
		return g.pick(name(), name(), name(), "1", "2", "3", "4", "5")
	}
	var holes []any
	for range 4 {
		holes = append(holes, g.expression(g.IntN(depth)))
	}
	return "(" + fmt.Sprintf(g.pick(
		"%[1]s + 7 * %[2]s",
		"local %[5]s = %[1]s; %[2]s",
		"local d = e + %[1]s, e = %[2]s, unused = error 'no'; d + %[3]s",
		"local f(n) = if n < 1 then %[1]s else f(n - 1) tailstrict; f(2)",
		"(function(%[5]s, z=%[1]s) z + %[2]s)(%[3]s)",
		"(function(%[5]s) %[1]s)(%[5]s=%[2]s)",
		"[%[1]s, %[2]s][1]",
		"[%[1]s for %[5]s in [%[2]s, %[3]s] if %[4]s > 0][1]",
		"{local %[5]s = %[1]s, ['k' + %[2]s * 0]: %[3]s, assert %[4]s > 0}.k0",
		"{local l = %[1]s, [k]: l + %[2]s for k in ['x'] for %[5]s in [%[3]s]}.x",
		"({x: %[1]s, y: self.x} + {x+: %[2]s + (if 'y' in super then 1 else 0), z: super.y + %[3]s}).z",
		"{x: %[1]s, y: {z: %[2]s, w: std.length($) + self.z}}.y.w",
		"std.length('%%s%%d' %% [%[1]s, %[2]s])",
		"local std = {length(x): %[1]s}; std.length('%%d' %% %[2]s)",
		"-(-%[1]s)",
	), append(holes, name())...) + ")"
}

func TestCapturesEqualStock(t *testing.T) {
	compare(t, 300, func(g generator) string {
		return "local a = 1, b = 2, c = " + g.pick("3", "3", "3", bomb) + "; " + g.expression(4)
	})
}

func (g generator) json(depth int) string {
	text := func() string {
		return `"` + g.several(3, "", func() string {
			if g.IntN(300) == 0 {
				return g.pick(`\ud83d\ude00`, `\uD800`, `\'`, "\n")
			}
			return g.pick("a", "b", "c", "d", ":", "é", "😀", `\"`, `\\`, `\/`, `\u00e9`, `\u0000`, `\b\f\n\r\t`, "//", "#", "|||")
		}) + `"`
	}
	switch n := g.IntN(6); {
	case n == 0 && depth > 0:
		return "[" + g.several(3, ",", func() string { return g.json(depth - 1) }) + "]"
	case n < 4 && depth > 0:
		return "{" + g.several(4, ",\n", func() string { return text() + ":" + g.json(depth-1) }) + "}"
	case n%2 == 0:
		return text()
	}
	return g.pick("null", "true", "false", "0", "-0", "-1.5e3", "1E+2", "0.1", "1e-999", "12345678901234567890", g.pick("7", "7", "7", "1e999"))
}

func TestJSONImportEqualsStock(t *testing.T) {
	compareAs(t, "main.json", 600, func(g generator) string {
		if g.IntN(10) > 0 {
			return g.json(3)
		}
		var wide []string
		for i := range partSize(3) {
			wide = append(wide, fmt.Sprintf(`"k%d": [%[1]d]`, i))
		}
		return `{"a": {"wide": {` + strings.Join(wide, ",") + `}}, "b": ` + g.json(2) + "}"
	})
}

func TestOwnVariableNamedStdIsLeftAlone(t *testing.T) {
	for _, source := range []string{
		"local std = {toString(x): 'own'}; std.toString(1)",
		"(function(std) std.toString(1))({toString(x): 'own'})",
		"{local std = {toString(x): 'own'}, a: std.toString(1)}.a",
		"[std.toString(1) for std in [{toString(x): 'own'}]][0]",
		"(std + {format(a, b): 'own'}).mod('%s', 1)",
	} {
		if got, err := new(Engine).Evaluate(files{"main": source}.program()); err != nil || got.Text() != "own" {
			t.Errorf("%s gave %q, %v", source, got.Text(), err)
		}
	}
}

func TestReplacementsHaveTheStockParameters(t *testing.T) {
	names := func(node ast.Node) (list []string) {
		for _, p := range node.(*ast.Function).Parameters {
			list = append(list, fmt.Sprint(p.Name, p.DefaultArg != nil))
		}
		return list
	}
	checked := 0
	for _, f := range astgen.StdAst.Fields {
		name := f.Name.(*ast.LiteralString).Value
		if ours, ok := replacements()[name]; ok {
			checked++
			if !slices.Equal(names(ours), names(f.Body)) {
				t.Errorf("%s takes %v, want %v", name, names(ours), names(f.Body))
			}
		}
	}
	if checked != len(replacements()) {
		t.Errorf("only %d of %d replacements are in std", checked, len(replacements()))
	}
}

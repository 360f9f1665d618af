package jsonnet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// bomb shows a value that is evaluated too early.
const bomb = "(error 'forced')"

// A generator writes random programs. It aims at a kind, and misses now and then.
type generator struct {
	*rand.Rand
	depth     int
	variables map[kind][]string
}

func newGenerator(seed uint64) generator {
	return generator{Rand: rand.New(rand.NewPCG(seed, 15)), depth: 3}
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) several(most int, separator string, item func() string) string {
	items := make([]string, g.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, separator)
}

// with returns a generator that also knows a variable, which may hide another.
func (g generator) with(k kind) (generator, string) {
	name := g.pick("p", "q", "r", "s") + k.String()[:1]
	known := map[kind][]string{k: {name}}
	for other, names := range g.variables {
		known[other] = append(known[other], names...)
	}
	g.variables = known
	return g, name
}

func (g generator) someKind() kind {
	return []kind{stringKind, stringKind, numberKind, numberKind, arrayKind, objectKind, booleanKind, nullKind}[g.IntN(8)]
}

func (g generator) anything() string { return g.of(g.someKind()) }

// program looks at a result in ways that evaluate more or less of it.
func (g generator) program() string {
	body := g.anything()
	if g.IntN(3) > 0 {
		g.depth = 2
		body = g.fill(libraryCalls[g.IntN(len(libraryCalls))].form)
	}
	return fmt.Sprintf(g.pick("%s", "%s", "%s", "%s", "%s", "std.length(%s)", "std.type(%s)"), body)
}

func (g generator) of(k kind) string {
	g.depth--
	switch n := g.IntN(100); {
	case n < 2:
		return bomb
	case n < 3:
		return "(function(x, y=1) x)"
	case n < 5:
		return g.literal(g.someKind())
	case n < 30 && len(g.variables[k]) > 0:
		return g.pick(g.variables[k]...)
	case n < 60 || g.depth < 0:
		return g.literal(k)
	case n < 75:
		return "(" + g.binding(k) + ")"
	case n < 90 && k != nullKind:
		return "(" + g.fill(g.pick(operations[k]...)) + ")"
	}
	calls := slices.DeleteFunc(slices.Clone(libraryCalls), func(c libraryCall) bool { return c.gives != k })
	if len(calls) == 0 {
		return g.literal(k)
	}
	return g.fill(calls[g.IntN(len(calls))].form)
}

func (g generator) binding(k kind) string {
	bound := g.someKind()
	inner, name := g.with(bound)
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("local %s = %s; %s", name, g.of(bound), inner.of(k))
	case 1:
		return fmt.Sprintf("(function(%s) %s)(%s%s)%s", name, inner.of(k), g.pick("", name+"="), g.of(bound), g.pick("", "", " tailstrict"))
	case 2:
		return fmt.Sprintf("local f(first=%[1]s, %[1]s=%[2]s) = %[3]s; f()", name, inner.of(bound), inner.of(k))
	case 3:
		return fmt.Sprintf("if %s then %s else %s", g.of(booleanKind), g.of(k), g.of(k))
	case 4:
		return fmt.Sprintf("assert %s || true : %s; %s", g.of(booleanKind), bomb, g.of(k))
	case 5:
		return fmt.Sprintf("[%s, %s][%s]", g.of(k), g.of(k), g.pick("0", "1"))
	}
	return fmt.Sprintf("(%s + %s).%s", g.object(), g.object(), k.String()[:1])
}

func (g generator) literal(k kind) string {
	switch k {
	case stringKind:
		return "'" + g.several(5, "", func() string {
			return g.pick("a", "a", "a", "b", "b", "Z", "1", "@[`{", "é", "É", "😀", " ", `\n`, `\"`, `\u007f`, `\u2028`, `\u00a0`, `\u000b`)
		}) + "'"
	case numberKind:
		if g.IntN(4) == 0 {
			return g.pick("0.5", "(-0.5)", "(-0)", "(-2.5)", "0.1", "255.75", "1e15", "9007199254740992", "1.2345678901234567e19", "(-1e25)", "1e-7")
		}
		return fmt.Sprintf("(%d)", g.IntN(9)-2)
	case booleanKind:
		return g.pick("true", "false")
	case arrayKind:
		return "[" + g.several(max(0, min(4, 2*g.depth+4)), ", ", g.anything) + "]"
	case objectKind:
		return g.object()
	}
	return "null"
}

// object names each field after its kind, so that self and super can aim at one.
func (g generator) object() string {
	inner, local := g.with(numberKind)
	for _, k := range []kind{stringKind, numberKind, arrayKind} {
		name := k.String()[:1]
		inner.variables[k] = append(inner.variables[k], g.pick("self."+name, "$."+name, "super."+name, fmt.Sprintf("(if '%s' in super then super.%[1]s else %s)", name, g.zero(k))))
	}
	members := []string{fmt.Sprintf("local %s = %s", local, g.zero(numberKind))}
	for _, k := range []kind{stringKind, numberKind, arrayKind, objectKind, booleanKind} {
		if g.depth >= -1 && g.IntN(5) > 1 {
			name := fmt.Sprintf(g.pick("%s", "%s", "'%s'", "['%s']", "[if true then '%s']"), k.String()[:1])
			members = append(members, name+g.pick(":", ":", ":", ":", "::", ":::", "+:", "+::")+" "+inner.of(k))
		}
	}
	if g.IntN(12) == 0 {
		members = append(members, g.pick("assert false", "assert self.n > 1", "[null]: "+bomb, "'é': null", "'1e3': {}"))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (g generator) zero(k kind) string {
	return map[kind]string{stringKind: "'z'", numberKind: "3", arrayKind: "[0]"}[k]
}

// fill replaces each «hole» of a form.
func (g generator) fill(form string) string {
	before, rest, found := strings.Cut(form, "«")
	if !found {
		return form
	}
	hole, after, _ := strings.Cut(rest, "»")
	return before + g.hole(hole) + g.fill(after)
}

func (g generator) hole(name string) string {
	for k := stringKind; k <= nullKind; k <<= 1 {
		list := func() string { return "[" + g.several(5, ", ", func() string { return g.of(k) }) + "]" }
		switch name {
		case k.String():
			return g.of(k)
		case k.String() + "s":
			return list()
		case "x→" + k.String():
			inner, _ := g.with(k)
			return "function(x) " + g.pick(inner.literal(k), "if std.type(x) == '"+k.String()+"' then x else "+g.of(k))
		}
	}
	switch name {
	case "any":
		return g.anything()
	case "format":
		return g.format()
	}
	return g.fill(g.pick(strings.Split(name, "¦")...))
}

func (g generator) format() string {
	key := g.pick("", "", "(n)")
	var values []string
	format := g.several(2, "é", func() string {
		verb, width := g.pick(strings.Split("d i o x X e E f g G c s s %", " ")...), g.pick("", "", "", "7", "12", "*")
		if width == "*" {
			values = append(values, g.pick("4", "-1", "2.5"))
		}
		if verb != "%" {
			values = append(values, g.of([]kind{numberKind, numberKind, numberKind, numberKind, g.someKind()}[g.IntN(5)]))
		}
		return "%" + key + g.several(2, "", func() string { return g.pick("#", "0", "-", " ", "+") }) + width + g.pick("", "", ".", ".0", ".3", ".25") + verb
	})
	if key != "" {
		return fmt.Sprintf("'%s' %% {n: %s, a: %s}", format, g.of(numberKind), bomb)
	}
	return fmt.Sprintf("'%s%s' %% [%s]", format, g.pick("", "", "", "", "", "", "%", "%y"), strings.Join(values, ", "))
}

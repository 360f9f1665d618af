package expr

import (
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/python/pyfmt"
)

// show writes a node as Python would its value, with what must be evaluated in angle brackets.
func show(n *Node) string {
	all := func(nodes []*Node) string {
		shown := make([]string, len(nodes))
		for i, node := range nodes {
			if shown[i] = show(node); n.Kind == Map {
				shown[i] = pyfmt.Repr(n.Keys[i]) + ": " + shown[i]
			}
		}
		return strings.Join(shown, ", ")
	}
	switch n.Kind {
	case Text:
		return "<text " + all(n.Parts) + ">"
	case Reference:
		return "<" + strings.Repeat(".", n.Path.Dots) + strings.Join(n.Path.Keys, "|") + all(n.Parts) + ">"
	case Call:
		return "<" + n.Name + all(n.Parts) + "(" + all(n.Args) + ")>"
	case List:
		return "[" + all(n.Args) + "]"
	case Map:
		return "{" + all(n.Args) + "}"
	}
	return pyfmt.Repr(n.Value)
}

var parsed = map[string]string{
	`${ ..a[0].b }`:            `<..a|0|b>`,
	`${a$,é}`:                  `<a$,é>`,
	`${a[${b}]}`:               `<'a[', <b>, ']'>`,
	`$${a}{$}\`:                `<text '$', <a>, '{$}\\'>`,
	`\\\${a} \\${b}`:           `<text '\\${a} \\', <b>>`,
	`${oc.${x}:}`:              `<'oc.', <x>()>`,
	`${f: }`:                   `<f()>`,
	`${f:,}`:                   `<f('', '')>`,
	`${f: a : ,b\  }`:          `<f('a : ', 'b ')>`,
	`${f:\${a}}`:               `<f(<text '\\', <a>>)>`,
	`${f:'${a}',${a}}`:         `<f(<text <a>>, <a>)>`,
	`${f:'a\\', "\"'"}`:        `<f('a\\', '"\'')>`,
	`${f:{ 1 : [ ], a b:c:d}}`: `<f({1: [], 'a b': 'c:d'})>`,
	`${f:1e3,1.e-1,-NaN,.,1_}`: `<f(1000.0, 0.1, nan, '.', '1_')>`,
}

func TestParse(t *testing.T) {
	for text, want := range parsed {
		if n, err := Parse(text); err != nil || show(n) != want {
			t.Errorf("%s does not give %s: %v", text, want, err)
		}
	}
}

func TestAnErrorShowsWhereItIs(t *testing.T) {
	for text, want := range map[string]string{
		"x ${a":                            "${a: it is not closed",
		"${}":                              `${}: "}" cannot stand there`,
		"${a b}":                           `${a b: "b" cannot stand there`,
		"${a.x-${b}}":                      `${a.x-${: "{" cannot stand there`,
		"${{ github.sha }}":                `${{: "{" cannot stand there`,
		"${a[0]:x}":                        `${a[0]:: ":" cannot stand there`,
		"${g:${f:é}}":                      `${f:é: "é" cannot stand there`,
		"${f:'a}":                          "${f:'a}: a quote is not closed",
		"${f:{'a': 1}}":                    `${f:{': "'" cannot stand there`,
		"${f:" + strings.Repeat("[", 1001): "past the limit of 1000 levels",
		strings.Repeat("${", 50_001):       "past the limit of 50000 levels",
	} {
		if _, err := Parse(text); err == nil || !strings.HasSuffix(err.Written+": "+err.Problem, want) {
			t.Errorf("%.40s gives %.80v, want %s", text, err, want)
		}
	}
}

func TestParsePath(t *testing.T) {
	for text, want := range map[string][]string{"": nil, "..": nil, "a..b": {"a", "", "b"}, "[a.b][c].d": {"a.b", "c", "d"}, "a b[0]x": {"a b", "0"}} {
		if got := ParsePath(text).Keys; !slices.Equal(got, want) {
			t.Errorf("%q has the keys %q, want %q", text, got, want)
		}
	}
}

// quote spells any text as an argument.
func quote(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); {
		run := len(text[i:]) - len(strings.TrimLeft(text[i:], `\`))
		b.WriteString(text[i : i+run])
		if i += run; i == len(text) {
			b.WriteString(strings.Repeat(`\`, run))
			break
		}
		if text[i] == '\'' || strings.HasPrefix(text[i:], Open) {
			b.WriteString(strings.Repeat(`\`, run+1))
		}
		b.WriteByte(text[i])
		i++
	}
	return "'" + b.String() + "'"
}

func FuzzParse(f *testing.F) {
	for text := range parsed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := ParseElement(quote(text)); err != nil || n.Value.Text() != text {
			t.Fatalf("%q does not come back from quotes: %v", text, err)
		}
		_, _ = ParseElement(text)
		n, err := Parse(text)
		if err != nil {
			if !strings.Contains(text, err.Written) || !strings.Contains(text, Open) {
				t.Fatalf("%q is refused for %q", text, err.Written)
			}
			return
		}
		n.Walk(func(inner *Node) {
			alone, err := Parse(inner.Written)
			if !strings.HasPrefix(text[inner.Start:], inner.Written) || err != nil || show(alone) != show(inner) {
				t.Fatalf("%q in %q means something else alone: %v", inner.Written, text, err)
			}
		})
	})
}

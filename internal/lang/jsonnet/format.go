package jsonnet

import (
	"math"
	"slices"
	"strings"

	"github.com/google/go-jsonnet/ast"
)

// A template is a parsed format string: texts[0], codes[0], texts[1] and so on.
type template struct {
	texts []string
	codes []formatCode
}

type formatCode struct {
	key    string
	hasKey bool
	spec   string // flags, width, precision and conversion
}

// formatted returns the tree of format % values. The stock function is written in Jsonnet,
// and parses the format a character at a time on every call.
func formatted(format string, values ast.Node) ast.Node {
	t, ok := parseFormat(format)
	if !ok {
		return call(link(stockLink, "format"), text(format), values)
	}
	if list, ok := values.(*ast.Array); ok && len(list.Elements) == len(t.codes) {
		return t.fill(func(i int) ast.Node { return list.Elements[i].Expr })
	}
	const name, kind = "$values", "$kind"
	v := variable(name)
	misfit := &ast.Error{Expr: text("the values do not fit the format")}

	fromArray := when(equal(call(link(stockLink, "length"), v), number(float64(len(t.codes)))),
		t.fill(func(i int) ast.Node { return index(v, number(float64(i))) }), misfit)
	var fromObject, fromScalar ast.Node = misfit, misfit
	if !slices.ContainsFunc(t.codes, func(c formatCode) bool { return !c.hasKey }) {
		fromObject = t.fill(func(i int) ast.Node { return index(v, text(t.codes[i].key)) })
	}
	if len(t.codes) == 1 {
		fromScalar = t.fill(func(int) ast.Node { return v })
	}
	choice := when(equal(variable(kind), text("object")), fromObject, when(equal(variable(kind), text("array")), fromArray, fromScalar))
	return &ast.Local{Binds: ast.LocalBinds{{Variable: name, Body: values}, {Variable: kind, Body: typeOf(v)}}, Body: choice}
}

// fill returns the concatenation of the texts and the values.
// It nests to the right because + copies its left side whenever the right is a string.
func (t template) fill(valueOf func(i int) ast.Node) ast.Node {
	var rest ast.Node
	if last := t.texts[len(t.codes)]; last != "" || len(t.codes) == 0 {
		rest = text(last)
	}
	for i, code := range slices.Backward(t.codes) {
		piece := binary(text(t.texts[i]), ast.BopPlus, code.render(valueOf(i)))
		if rest != nil {
			piece = binary(piece, ast.BopPlus, rest)
		}
		rest = piece
	}
	return rest
}

func (c formatCode) render(value ast.Node) ast.Node {
	switch c.spec {
	case "s":
		return value // adding it to a string converts it
	case "d", "i", "u":
		return call(link(nativeLink, "$decimal"), value)
	}
	return call(link(stockLink, "format"), text("%"+c.spec), array(value))
}

// parseFormat fails on what it leaves to the stock function: faults, a * and a padded %.
func parseFormat(format string) (t template, ok bool) {
	var literal strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		literal.WriteString(before)
		if !found {
			t.texts = append(t.texts, literal.String())
			return t, true
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			literal.WriteByte('%')
			continue
		}
		var code formatCode
		if code, format, ok = parseCode(rest); !ok {
			return t, false
		}
		t.texts, t.codes = append(t.texts, literal.String()), append(t.codes, code)
		literal.Reset()
	}
}

func parseCode(s string) (code formatCode, rest string, ok bool) {
	if strings.HasPrefix(s, "(") {
		code.key, s, code.hasKey = strings.Cut(s[1:], ")")
	}
	const digits = "0123456789"
	rest = strings.TrimLeft(strings.TrimLeft(s, "#0- +"), digits)
	if strings.HasPrefix(rest, ".") {
		rest = strings.TrimLeft(rest[1:], digits)
	}
	if rest == "" || !strings.ContainsAny(rest[:1], "diuoxXeEfFgGcs") {
		return code, "", false
	}
	code.spec = s[:len(s)-len(rest)+1]
	return code, rest[1:], true
}

// decimal is %d. It divides in floating point, as the stock code does, which shows in the digits beyond 2^53.
func decimal(f float64) string {
	var digits []byte
	for n := math.Floor(math.Abs(f)); n != 0 || len(digits) == 0; n = math.Floor(n / 10) {
		digits = append(digits, '0'+byte(math.Mod(n, 10)))
	}
	if f <= -1 {
		digits = append(digits, '-')
	}
	slices.Reverse(digits)
	return string(digits)
}

package jinja

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// A jsonWriter writes JSON that is safe in HTML, with sorted keys.
type jsonWriter struct {
	py.Builder
	walk     py.Walk
	indented bool
	indent   string
}

func toJSON(v py.Value, a py.Args) py.Value {
	w := &jsonWriter{}
	if indent := a.Bind(0, "indent")[0]; py.Given(indent) {
		var isText bool
		if w.indent, isText = py.AsText(indent); !isText {
			w.indent = py.Repeat(" ", py.Index(indent))
		}
		w.indented = true
	}
	w.value(v, "\n")
	return py.Markup(w.String())
}

func (w *jsonWriter) value(v py.Value, newline string) {
	if items, ok := py.Sequence(v); ok {
		w.container("[", items, "]", newline, w.value)
		return
	}
	if s, ok := py.AsText(v); ok {
		w.text(s)
		return
	}
	if v.Type() != "dict" {
		w.Add(jsonScalar(v))
		return
	}
	pairs := py.Sorted(py.Items(py.Pairs(v)), false, func(pair py.Value) py.Value { return py.Unpack(pair, 2)[0] })
	w.container("{", pairs, "}", newline, w.member)
}

func (w *jsonWriter) member(item py.Value, newline string) {
	pair := py.Unpack(item, 2)
	key, ok := py.AsText(pair[0])
	if !ok {
		key = jsonScalar(pair[0])
	}
	w.text(key)
	w.Add(": ")
	w.value(pair[1], newline)
}

func (w *jsonWriter) container(start string, items []py.Value, end, newline string, write func(py.Value, string)) {
	inner, separator := "", ", "
	if w.indented && len(items) > 0 {
		inner = newline + w.indent
		separator, end = ","+inner, newline+end
	}
	w.walk.Enter(len(items))
	w.Add(start, inner)
	for i, item := range items {
		if i > 0 {
			w.Add(separator)
		}
		write(item, inner)
	}
	w.Add(end)
	w.walk.Leave()
}

func jsonScalar(v py.Value) string {
	if py.Given(v) && !py.IsNumber(v) {
		panic(py.NotData(v))
	}
	switch s := py.Repr(v); s {
	case "None":
		return "null"
	case "nan":
		return "NaN"
	default:
		return strings.Replace(strings.ToLower(s), "inf", "Infinity", 1)
	}
}

func (w *jsonWriter) text(s string) {
	w.Add(`"`)
	for i, r := range s {
		switch short := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case short >= 0:
			w.Add(`\`, `"\bfnrt`[short:short+1])
		case ' ' <= r && r <= '~' && !strings.ContainsRune("<>&'", r):
			w.Add(s[i : i+1])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				w.Add(fmt.Sprintf(`\u%04x`, unit))
			}
		}
	}
	w.Add(`"`)
}

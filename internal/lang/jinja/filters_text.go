package jinja

import (
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func trim(v py.Value, a py.Args) py.Value {
	return callMethod(v, "strip", py.Or(a.Bind(0, "chars")[0], py.None{}))
}

func center(v py.Value, a py.Args) py.Value {
	return callMethod(v, "center", py.Or(a.Bind(0, "width")[0], py.Int(80)))
}

func format(v py.Value, a py.Args) py.Value {
	if len(a.Keywords) == 0 {
		return py.Percent(softString(v), py.NewTuple(a.Positional...))
	}
	if len(a.Positional) > 0 {
		panic(py.Errorf("format takes named or unnamed arguments, not both"))
	}
	return py.Percent(softString(v), a.Named())
}

func replace(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(2, "old", "new", "count")
	count := py.Value(py.Int(-1))
	if py.Given(p[2]) {
		count = p[2]
	}
	switch {
	case !*f.page.autoescape:
		v = py.Str(py.String(v))
	case py.IsMarkup(p[0]) || py.IsMarkup(p[1]):
		v = py.Escape(v)
	}
	return callMethod(v, "replace", softString(p[0]), softString(p[1]), count)
}

func indent(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "width", "first", "blank")
	margin, ok := py.AsText(p[0])
	if !ok {
		margin = py.Repeat(" ", py.IntOr(p[0], 4))
	}
	first, blank := py.Truth(p[1]), py.Truth(p[2])
	var b py.Builder
	for i, line := range py.SplitLines(py.Text(v)+"\n", false) {
		if i > 0 {
			b.Add("\n")
		}
		if i == 0 && first || i > 0 && (blank || line != "") {
			b.Add(margin)
		}
		b.Add(line)
	}
	return py.Like(v, b.String())
}

func truncate(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "length", "killwords", "end", "leeway")
	length, end, leeway := py.IntOr(p[0], 255), py.Or(p[2], py.Str("...")), 5
	if py.Given(p[3]) {
		leeway = py.Index(p[3])
	}
	if length < py.Len(end) || leeway < 0 {
		panic(py.Errorf("truncate needs a length that holds its end, and a leeway of 0 or more"))
	}
	if py.Len(v)-leeway <= length {
		return v
	}
	kept := py.Text(py.Slice(v, nil, py.Int(length-py.Len(end)), nil))
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !py.Truth(p[1]) {
		kept = kept[:space]
	}
	return py.Arithmetic("+", py.Like(v, kept), end)
}

func wordCount(v py.Value) py.Value {
	count := py.Int(0)
	for range strings.FieldsFuncSeq(py.String(v), func(r rune) bool { return !py.IsWord(r) }) {
		count++
	}
	return count
}

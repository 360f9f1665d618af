package jinja

import (
	"html"
	"net/url"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func stripTags(v py.Value) py.Value {
	var b strings.Builder
	s := py.String(v)
	for {
		before, tag, found := strings.Cut(s, "<")
		end := ">"
		if comment, ok := strings.CutPrefix(tag, "!--"); ok {
			tag, end = comment, "-->"
		}
		_, after, closed := strings.Cut(tag, end)
		if !found || !closed {
			return py.Str(html.UnescapeString(strings.Join(strings.FieldsFunc(b.String()+s, py.IsSpace), " ")))
		}
		b.WriteString(before)
		s = after
	}
}

func urlEncode(v py.Value) py.Value {
	quote := func(v py.Value) string {
		if b, ok := v.(py.Bytes); ok {
			return url.QueryEscape(string(b))
		}
		return url.QueryEscape(py.String(v))
	}
	if _, isText := py.AsText(v); isText || py.TryIter(v) == nil {
		return py.NewStr(py.Replace(py.Replace(quote(v), "+", "%20", -1), "%2F", "/", -1))
	}
	if v.Type() == "dict" {
		v = py.Pairs(v)
	}
	var b py.Builder
	separator := ""
	for item := range py.Each(v) {
		pair := py.Unpack(item, 2)
		b.Add(separator, quote(pair[0]), "=", quote(pair[1]))
		separator = "&"
	}
	return py.Str(b.String())
}

func xmlAttr(f *frame, v py.Value, a py.Args) py.Value {
	var b py.Builder
	separator := ""
	if py.Truth(py.Or(a.Bind(0, "autospace")[0], py.Bool(true))) {
		separator = " "
	}
	for item := range py.Each(py.Pairs(v)) {
		pair := py.Unpack(item, 2)
		if !py.Given(pair[1]) || py.IsUndefined(pair[1]) {
			continue
		}
		if strings.ContainsAny(py.Text(pair[0]), " \t\n\r\f\v/>=") {
			panic(py.Errorf("%s is not a valid name for an attribute", py.Repr(pair[0])))
		}
		b.Add(separator, string(py.Escape(pair[0])), `="`, string(py.Escape(pair[1])), `"`)
		separator = " "
	}
	return rendered(b.String(), *f.page.autoescape)
}

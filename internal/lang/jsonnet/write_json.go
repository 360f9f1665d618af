package jsonnet

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jsonnet/percent"
)

// A jsonLayout says how JSON is written.
type jsonLayout struct {
	indent, newline, comma, colon string
	// manifest is for std.manifestJsonEx, which gives an empty container two line ends and does not check an empty object.
	manifest bool
}

func printedLayout() jsonLayout {
	return jsonLayout{indent: "   ", newline: "\n", comma: ",", colon: ": "}
}

// toText is std.toString.
func (e *evaluation) toText(at mark, v val) *text {
	switch v := v.(type) {
	case *text:
		return v
	case *number:
		return &text{flat: string(percent.AppendPlain(make([]byte, 0, 24), v.is)), from: v.from}
	}
	e.enter(at)
	t := e.written((&walk{evaluation: e}).json(v, jsonLayout{comma: ", ", colon: ": "}))
	e.leave()
	return t
}

func (w *walk) json(v val, layout jsonLayout) []byte {
	j := jsonWriter{walk: w, jsonLayout: layout, asGo: layout.manifest && w.Mode == Go, out: w.buffer()}
	j.value(v)
	return w.whole(j.out)
}

type jsonWriter struct {
	*walk
	jsonLayout
	asGo   bool // strings and numbers are written as Go's libraries write them
	margin []byte
	out    []byte
}

func (j *jsonWriter) write(s string) { j.out = append(j.out, s...) }

func (j *jsonWriter) value(v val) {
	switch v := v.(type) {
	case *text:
		j.out = appendQuoted(j.out, v.String(), j.asGo)
	case *array:
		j.container("[", "]", len(v.items), func(i int) val { return j.intoItem(v, i) })
	case *object:
		if !j.manifest {
			j.checkAssertions(nil, v)
		}
		refs := v.visible()
		j.container("{", "}", len(refs), func(i int) val {
			j.out = append(appendQuoted(j.out, v.member(refs[i]).name, j.asGo), j.colon...)
			return j.intoField(v, refs[i])
		})
	default:
		j.out = appendScalar(j.out, v, j.asGo)
	}
}

func (j *jsonWriter) container(open, end string, count int, into func(i int) val) {
	j.write(open)
	if count == 0 && !j.manifest {
		j.write(" ")
		j.write(end)
		return
	}
	j.write(j.newline)
	j.margin = append(j.margin, j.indent...)
	for i := range count {
		if i > 0 {
			j.write(j.comma)
			j.write(j.newline)
		}
		j.out = append(j.out, j.margin...)
		j.out = j.withRoom(j.out)
		j.value(into(i))
		j.up()
	}
	j.margin = j.margin[:len(j.margin)-len(j.indent)]
	j.write(j.newline)
	j.out = append(append(j.out, j.margin...), end...)
}

// appendScalar takes a null, boolean or number, and refuses a function.
func appendScalar(out []byte, v val, fewestDigits bool) []byte {
	switch v := v.(type) {
	case *null:
		return append(out, "null"...)
	case *boolean:
		return strconv.AppendBool(out, v.is)
	case *number:
		if fewestDigits {
			return strconv.AppendFloat(out, v.is, 'f', -1, 64)
		}
		return percent.AppendPlain(out, v.is)
	}
	panic(unwritable(v.(*function)))
}

// needsNoEscape is a constant: the bytes that stand for themselves in every style of JSON.
var needsNoEscape = func() (table [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// appendQuoted escapes U+007F to U+009F, or in their place U+2028 and U+2029 as encoding/json does.
func appendQuoted(out []byte, s string, asGo bool) []byte {
	out = append(out, '"')
	copied := 0
	for i := 0; i < len(s); {
		if needsNoEscape[s[i]] {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r < 0x7f || !asGo && r <= 0x9f || asGo && (r == 0x2028 || r == 0x2029) {
			out, copied = appendEscape(append(out, s[copied:i]...), r), i+size
		}
		i += size
	}
	return append(append(out, s[copied:]...), '"')
}

func appendEscape(out []byte, r rune) []byte {
	const characters, escapes = "\"\n\\\t\r\b\f", `"n\trbf`
	for i := range len(characters) {
		if rune(characters[i]) == r {
			return append(out, '\\', escapes[i])
		}
	}
	return fmt.Appendf(out, `\u%04x`, r)
}

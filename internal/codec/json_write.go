package codec

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const lowerHex = "0123456789abcdef"

// AppendJSON writes v as Python's json.dumps does, without a final newline.
// A key that is not a string becomes its JSON text, and a date a string.
func AppendJSON(dst []byte, style JSONStyle, v value.Value) ([]byte, error) {
	w := jsonWriter{JSONStyle: style, out: dst}
	w.value(v, 0)
	return w.out, w.err
}

type jsonWriter struct {
	JSONStyle
	out []byte
	err error
}

func (w *jsonWriter) value(v value.Value, depth int) {
	v = w.typed(v)
	switch v.Kind() {
	case value.String, value.Date, value.Timestamp:
		w.out = appendJSONString(w.out, v.Text())
	case value.Bytes:
		w.err = binaryError(v, "JSON")
	case value.List:
		w.out = append(w.out, '[')
		for i, item := range v.Items() {
			w.beforeMember(i, depth+1)
			w.value(item, depth+1)
		}
		w.close(']', v, depth)
	case value.Map:
		w.object(v, depth)
	default:
		w.out = appendLiteral(w.out, v, "Infinity", "NaN")
	}
}

func (w *jsonWriter) typed(v value.Value) value.Value {
	if w.KeepBare && v.Style() == value.Bare && v.Kind() == value.String {
		return AsKubectlReads(v.Text())
	}
	return v
}

func binaryError(v value.Value, format string) error {
	return diag.Errorf(v.Pos(), "%s cannot hold a binary value", format).
		WithHint("remove !!binary to keep the base64 text as a string")
}

func (w *jsonWriter) object(v value.Value, depth int) {
	entries := v.Entries()
	if !w.KeepOrder {
		entries = sortedEntries(v)
	}
	w.out = append(w.out, '{')
	for i := range entries {
		w.beforeMember(i, depth+1)
		if key := w.typed(entries[i].Key); key.Kind() >= value.String {
			w.value(key, depth+1)
		} else {
			w.out = append(w.out, '"')
			w.value(key, depth+1)
			w.out = append(w.out, '"')
		}
		w.out = append(w.out, ": "...)
		w.value(entries[i].Value, depth+1)
	}
	w.close('}', v, depth)
}

func (w *jsonWriter) beforeMember(i, depth int) {
	if i > 0 {
		w.out = append(roomy(w.out), ',')
	}
	if !w.OneLine {
		w.newLine(depth)
	} else if i > 0 {
		w.out = append(w.out, ' ')
	}
}

func (w *jsonWriter) close(bracket byte, v value.Value, depth int) {
	if !w.OneLine && v.Len() > 0 {
		w.newLine(depth)
	}
	w.out = append(w.out, bracket)
}

func (w *jsonWriter) newLine(depth int) {
	w.out = append(w.out, '\n')
	for range depth * w.Indent {
		w.out = append(w.out, ' ')
	}
}

func appendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c <= '~' && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		dst = appendJSONEscape(append(dst, s[start:i]...), r)
		i += size
		start = i
	}
	return append(append(dst, s[start:]...), '"')
}

func appendJSONEscape(dst []byte, r rune) []byte {
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		return append(dst, '\\', `"\bfnrt`[i])
	}
	if r > 0xffff {
		var high rune
		high, r = utf16.EncodeRune(r)
		dst = appendHex(append(dst, `\u`...), high, 4, lowerHex)
	}
	return appendHex(append(dst, `\u`...), r, 4, lowerHex)
}

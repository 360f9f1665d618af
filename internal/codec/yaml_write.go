package codec

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/value"
)

// AppendYAML writes a stream of documents as PyYAML does, with sorted keys.
func AppendYAML(dst []byte, style YAMLStyle, documents ...value.Value) []byte {
	if style.Indent < 2 || style.Indent > 9 {
		style.Indent = 2
	}
	style.Width = cmp.Or(style.Width, 80)
	w := yamlWriter{YAMLStyle: style, out: dst, lineStart: len(dst)}
	for i, document := range documents {
		w.document(document, i > 0 || style.ExplicitStart)
	}
	if w.openEnded {
		w.out = append(w.out, "...\n"...)
	}
	return w.out
}

type yamlWriter struct {
	YAMLStyle
	out       []byte
	lineStart int  // output is ASCII, so the column is the distance from here
	openEnded bool // the last scalar does not show where it ends
	anchors   anchorTable
}

// roomy doubles a large buffer that is nearly full. append adds a quarter, which leaves four times the output in garbage.
func roomy(out []byte) []byte {
	const large, margin = 1 << 20, 1 << 16
	if len(out) < large || cap(out)-len(out) > margin {
		return out
	}
	return append(make([]byte, 0, 2*len(out)), out...)
}

func (w *yamlWriter) column() int { return len(w.out) - w.lineStart }

func (w *yamlWriter) lineBreak() {
	w.out = append(w.out, '\n')
	w.lineStart = len(w.out)
}

const breakAndSpaces = "\n                                                                "

func (w *yamlWriter) padTo(column int) {
	spaces := breakAndSpaces[1:]
	for missing := column - w.column(); missing > 0; missing -= len(spaces) {
		w.out = append(w.out, spaces[:min(missing, len(spaces))]...)
	}
}

// startLine ends the current line, unless it is empty, and indents the next.
func (w *yamlWriter) startLine(indent int) {
	if w.column() > 0 {
		w.lineStart = len(w.out) + 1
		w.out = append(w.out, breakAndSpaces[:min(1+indent, len(breakAndSpaces))]...)
	}
	if w.column() < indent {
		w.padTo(indent)
	}
}

// separate puts a space after whatever is on the line.
func (w *yamlWriter) separate() {
	if w.column() > 0 {
		w.out = append(w.out, ' ')
	}
}

func (w *yamlWriter) document(v value.Value, marked bool) {
	if w.Anchors {
		w.anchors = findAnchors(v)
	}
	if marked || v.IsNull() && w.NullAsEmpty {
		w.out = append(w.out, "---"...)
	}
	if v.Len() > 0 {
		w.startLine(0)
		w.block(&v, 0)
	} else if w.leaf(&v, w.Indent) {
		w.openEnded = true
	}
	w.startLine(0)
}

// block writes a container that is not empty. The line is already indented for its first member.
func (w *yamlWriter) block(v *value.Value, indent int) {
	w.out = roomy(w.out)
	if kind, _, _ := value.Peek(v); kind == value.List {
		items := v.Items()
		for i := range items {
			if i > 0 {
				w.startLine(indent)
			}
			w.marked('-', &items[i], indent)
		}
		return
	}
	entries := sortedEntries(*v)
	for i := range entries {
		if i > 0 {
			w.startLine(indent)
		}
		w.entry(&entries[i], indent)
	}
}

const longestKey = 122

func (w *yamlWriter) entry(e *value.Entry, indent int) {
	switch _, style, key := value.Peek(&e.Key); {
	case len(key) <= longestKey && style != value.MustQuote && isWord(key):
		w.out = append(w.out, key...)
	case isSimpleKey(e.Key):
		w.key(e.Key)
	default:
		w.marked('?', &e.Key, indent)
		w.startLine(indent)
		w.marked(':', &e.Value, indent)
		return
	}
	w.out = append(w.out, ':')
	inner := indent + w.Indent
	switch kind, _, _ := value.Peek(&e.Value); {
	case w.anchors != nil && w.reference(e.Value) == alias:
	case kind < value.List || e.Value.Len() == 0:
		w.leaf(&e.Value, inner)
	default:
		if w.FlatLists && kind == value.List {
			inner = indent
		}
		w.startLine(inner)
		w.block(&e.Value, inner)
	}
}

// marked writes a value after -, ? or :, where a container starts on the same line.
func (w *yamlWriter) marked(mark byte, v *value.Value, indent int) {
	w.out = append(w.out, mark)
	inner := indent + w.Indent
	written := noReference
	if w.anchors != nil {
		written = w.reference(*v)
	}
	switch {
	case written == alias:
	case v.Len() == 0:
		w.leaf(v, inner)
	case written == anchor:
		w.startLine(inner)
		w.block(v, inner)
	default:
		w.padTo(inner)
		w.block(v, inner)
	}
}

// isSimpleKey reports whether a key can stand before its colon on one line.
func isSimpleKey(key value.Value) bool {
	if key.Kind() != value.String {
		return key.Kind() != value.Bytes && len(key.Digits()) <= longestKey
	}
	s := key.Text()
	for i := range len(s) {
		if s[i] == '\n' || s[i] >= utf8.RuneSelf {
			return utf8.RuneCountInString(s) <= longestKey && !strings.ContainsAny(s, "\n\u0085\u2028\u2029")
		}
	}
	return s != "" && len(s) <= longestKey
}

func (w *yamlWriter) key(key value.Value) {
	switch {
	case key.Kind() == value.String:
		w.text(key.Text(), w.styleOf(key.Text(), key.Style()), folding{width: neverFold})
	case key.Kind() > value.String:
		w.out = append(w.out, key.Text()...)
	default:
		w.out = appendYAMLLiteral(w.out, key)
	}
}

// leaf writes a scalar or an empty container, and reports whether it stands without quotes or brackets.
func (w *yamlWriter) leaf(v *value.Value, indent int) (plain bool) {
	w.openEnded = false
	kind, style, text := value.Peek(v)
	if kind == value.Null && w.NullAsEmpty {
		return true
	}
	if w.separate(); style != value.MustQuote && isWord(text) {
		w.out = append(w.out, text...)
		return true
	}
	fold := folding{indent: indent, width: w.Width}
	switch kind {
	case value.String:
		chosen := w.styleOf(text, style)
		w.text(text, chosen, fold)
		return chosen == plainStyle
	case value.List:
		w.out = append(w.out, "[]"...)
	case value.Map:
		w.out = append(w.out, "{}"...)
	case value.Bytes:
		w.binary(v.Text(), fold)
	case value.Date, value.Timestamp:
		w.words(v.Text(), fold)
		return true
	default:
		w.out = appendYAMLLiteral(w.out, *v)
		return true
	}
	return false
}

func (w *yamlWriter) binary(data string, fold folding) {
	const bytesPerLine = 57
	w.out = append(w.out, "!!binary "...)
	if data == "" {
		w.out = append(w.out, `""`...)
		return
	}
	w.out = append(w.out, '|')
	for ; data != ""; data = data[min(bytesPerLine, len(data)):] {
		w.startLine(fold.indent)
		w.out = base64.StdEncoding.AppendEncode(w.out, []byte(data[:min(bytesPerLine, len(data))]))
	}
}

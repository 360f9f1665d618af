package codec

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// AppendTOML writes a mapping in the layout of Python's toml package. Null fields are left out.
func AppendTOML(dst []byte, v value.Value, keepOrder bool) ([]byte, error) {
	if v.Kind() != value.Map {
		return dst, diag.Errorf(v.Pos(), "TOML needs a mapping at the top, found: %s", v.Kind()).
			WithHint("put the value under a key")
	}
	w := tomlWriter{out: dst, keepOrder: keepOrder}
	root := w.split("", v)
	w.body(root)
	w.subTables(root, func() {
		if written := w.out[len(dst):]; len(written) > 0 && !bytes.HasSuffix(written, []byte("\n\n")) {
			w.out = append(w.out, '\n')
		}
	})
	return w.out, w.err
}

type tomlWriter struct {
	out       []byte
	keepOrder bool
	err       error // the first
}

// A tomlTable is a mapping's entries, by where they are written.
type tomlTable struct {
	path                   string
	fields, arrays, tables []value.Entry
}

func (t tomlTable) child(key value.Value) string {
	if t.path == "" {
		return tomlKey(key)
	}
	return t.path + "." + tomlKey(key)
}

func (w *tomlWriter) entries(v value.Value) []value.Entry {
	if w.keepOrder {
		return v.Entries()
	}
	return sortedEntries(v)
}

func (w *tomlWriter) split(path string, v value.Value) tomlTable {
	t := tomlTable{path: path}
	notTable := func(item value.Value) bool { return item.Kind() != value.Map }
	for _, entry := range w.entries(v) {
		switch items := entry.Value.Items(); {
		case entry.Value.Kind() == value.Map:
			t.tables = append(t.tables, entry)
		case len(items) > 0 && !slices.ContainsFunc(items, notTable):
			t.arrays = append(t.arrays, entry)
		case !entry.Value.IsNull():
			t.fields = append(t.fields, entry)
		}
	}
	return t
}

func (w *tomlWriter) body(t tomlTable) {
	for _, field := range t.fields {
		w.field(field, t.child(field.Key))
		w.out = append(w.out, '\n')
	}
	for _, array := range t.arrays {
		for _, item := range array.Value.Items() {
			w.element(w.split(t.child(array.Key), item))
		}
	}
}

func (w *tomlWriter) element(t tomlTable) {
	w.out = append(w.out, "[["+t.path+"]]\n"...)
	if len(t.fields) == 0 {
		w.out = append(w.out, '\n')
	}
	w.body(t)
	if len(t.fields) > 0 {
		w.out = append(w.out, '\n')
	}
	w.subTables(t, func() {})
}

// subTables writes the tables below root, level by level.
func (w *tomlWriter) subTables(root tomlTable, beforeHeader func()) {
	for queue := []tomlTable{root}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, entry := range parent.tables {
			t := w.split(parent.child(entry.Key), entry.Value)
			if len(t.fields)+len(t.arrays) > 0 || len(t.tables) == 0 {
				beforeHeader()
				w.out = append(w.out, "["+t.path+"]\n"...)
				w.body(t)
			}
			queue = append(queue, t)
		}
	}
}

func (w *tomlWriter) field(entry value.Entry, path string) {
	w.out = append(w.out, tomlKey(entry.Key)+" = "...)
	w.value(entry.Value, path)
}

func (w *tomlWriter) value(v value.Value, path string) {
	switch v.Kind() {
	case value.Null:
		w.err = cmp.Or[error](w.err, diag.Errorf(v.Pos(), "TOML cannot hold the null in the array %s", path).
			WithHint("leave the item out, or set prune: true"))
	case value.Bytes:
		w.err = cmp.Or(w.err, binaryError(v, "TOML"))
	case value.String:
		w.out = appendTOMLString(w.out, v.Text())
	case value.Date, value.Timestamp:
		w.out = append(w.out, strings.Replace(strings.Replace(v.Text(), " ", "T", 1), "+00:00", "Z", 1)...)
	case value.List:
		w.out = append(w.out, '[')
		for _, item := range v.Items() {
			w.out = append(w.out, ' ')
			w.value(item, path)
			w.out = append(w.out, ',')
		}
		w.out = append(w.out, ']')
	case value.Map:
		w.inlineTable(v, path)
	default:
		text := appendLiteral(nil, v, "inf", "nan")
		w.out = append(w.out, bytes.Replace(text, []byte("e-0"), []byte("e-"), 1)...)
	}
}

func (w *tomlWriter) inlineTable(v value.Value, path string) {
	w.out = append(w.out, '{')
	before, end := " ", "}"
	for _, entry := range w.entries(v) {
		if !entry.Value.IsNull() {
			w.out = append(w.out, before...)
			w.field(entry, path)
			before, end = ", ", " }"
		}
	}
	w.out = append(w.out, end...)
}

func tomlKey(key value.Value) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" + digits + "_-"
	text := pyfmt.Str(key)
	if text != "" && strings.Trim(text, bare) == "" {
		return text
	}
	return string(appendTOMLString(nil, text))
}

func appendTOMLString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			dst = append(dst, '\\', `"\nrt`[i])
		case unicode.IsPrint(r):
			dst = append(dst, string(r)...)
		case r <= 0xffff:
			dst = appendHex(append(dst, `\u`...), r, 4, lowerHex)
		default:
			dst = appendHex(append(dst, `\U`...), r, 8, lowerHex)
		}
	}
	return append(dst, '"')
}

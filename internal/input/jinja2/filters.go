package jinja2

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jinja"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/pkg/value"
)

func (e *environment) kapitanFilters() map[string]jinja.Filter {
	return map[string]jinja.Filter{
		"sha256":          onText(sha256Hex),
		"b64encode":       onText(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
		"b64decode":       jinja.Unary(decodeBase64),
		"yaml":            jinja.Unary(e.toYAML),
		"toml":            jinja.Unary(toTOML),
		"bool":            jinja.Unary(toBool),
		"ternary":         ternary,
		"fileglob":        jinja.Unary(e.fileGlob),
		"reveal_maybe":    jinja.Unary(e.revealMaybe),
		"merge_strategic": jinja.Unary(func(v py.Value) py.Value { return mergeStrategic(v, &py.Walk{}) }),
		"shuffle":         shuffle,
		"strftime":        strftime,
		"to_datetime":     toDateTime,
		"regex_escape":    onText(regexEscape),
		"regex_replace":   e.regexReplace,
		"regex_search":    e.regexSearch,
		"regex_findall":   e.regexFindAll,
	}
}

func onText(change func(string) string) jinja.Filter {
	return jinja.Unary(func(v py.Value) py.Value { return py.NewStr(change(py.Text(v))) })
}

func sha256Hex(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// decodeBase64 skips what is not in the alphabet and stops at complete padding, as Python does.
func decodeBase64(v py.Value) py.Value {
	encoded, isBytes := v.(py.Bytes)
	if !isBytes {
		encoded = py.Bytes(py.Text(v))
	}
	var digits []byte
	padding := 0
	for _, c := range []byte(encoded) {
		switch {
		case c >= utf8.RuneSelf:
			panic(py.Errorf("b64decode needs ASCII text"))
		case len(digits)%4+padding >= 4:
		case c == '=' && len(digits)%4 >= 2:
			padding++
		case c == '+' || c == '/' || c != '_' && py.IsWord(rune(c)):
			digits, padding = append(digits, c), 0
		}
	}
	decoded, err := base64.RawStdEncoding.AppendDecode(nil, digits)
	if err != nil || (len(digits)+padding)%4 != 0 {
		panic(py.Errorf("b64decode needs padded base64").WithHint("if the text is a ref's tag, put reveal_maybe first"))
	}
	if !utf8.Valid(decoded) {
		panic(py.Errorf("b64decode gave bytes that are not UTF-8 text"))
	}
	return py.Str(decoded)
}

func (e *environment) toYAML(v py.Value) py.Value {
	return py.NewStr(e.host.DumpYAML(e.ctx, py.MarkedTree(v, codec.Shared)))
}

func toTOML(v py.Value) py.Value {
	return py.NewStr(string(py.Must(codec.AppendTOML(nil, py.Tree(v), true))))
}

func toBool(v py.Value) py.Value {
	if !py.Given(v) {
		return v
	}
	s, _ := py.AsText(v)
	switch strings.ToLower(s) {
	case "yes", "on", "1", "true":
		return py.Bool(true)
	}
	return py.Bool(py.Equal(v, py.Int(1)))
}

func ternary(v py.Value, a py.Args) py.Value {
	switch p := a.Bind(2, "true_val", "false_val", "none_val"); {
	case !py.Given(v) && py.Given(p[2]):
		return p[2]
	case py.Truth(v):
		return p[0]
	default:
		return p[1]
	}
}

func (e *environment) fileGlob(pattern py.Value) py.Value {
	files := py.NewList()
	for _, match := range e.host.Glob(py.Text(pattern)) {
		if e.isFile(match) {
			files.Append(py.Str(match))
		}
	}
	return files
}

func (e *environment) revealMaybe(v py.Value) py.Value {
	text, ok := py.AsText(v)
	if !ok {
		return v
	}
	return py.Like(v, py.Must(e.host.Reveal(e.ctx, value.NewString(text), input.AnyRef)).Text())
}

// mergeStrategic merges the items of one name in each list whose items all have a name.
func mergeStrategic(v py.Value, walk *py.Walk) py.Value {
	switch v := v.(type) {
	case *py.Dict:
		walk.Enter(v.Len())
		defer walk.Leave()
		merged := &py.Dict{}
		for key, item := range v.All() {
			merged.Set(key, mergeStrategic(item, walk))
		}
		return merged
	case *py.List:
		walk.Enter(v.Len())
		defer walk.Leave()
		items := py.Items(v)
		for i, item := range items {
			items[i] = mergeStrategic(item, walk)
		}
		return py.NewList(mergeByName(items)...)
	}
	return v
}

func mergeByName(items []py.Value) []py.Value {
	for _, item := range items {
		if d, ok := item.(*py.Dict); !ok || d.Field("name") == nil {
			return items
		}
	}
	var merged []py.Value
	byName := &py.Dict{}
	for _, item := range items {
		name := item.(*py.Dict).Field("name")
		if first, ok := byName.Get(name).(*py.Dict); ok {
			first.Update(py.Args{Positional: []py.Value{item}})
			continue
		}
		byName.Set(name, item)
		merged = append(merged, item)
	}
	return merged
}

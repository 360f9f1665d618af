package codec

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// ReadJSON reads one value as Python's json.loads does: keys keep their order, integers
// their digits, 2.0 stays a float, and NaN and Infinity are numbers.
func ReadJSON(data []byte, o ReadOptions) (value.Value, error) {
	return newJSONReader(string(files.Text(data)), o).document()
}

func newJSONReader(text string, o ReadOptions) *jsonReader {
	start := diag.Pos{File: o.File, Line: 1, Column: 1}
	return &jsonReader{ReadOptions: o, text: text, pos: start, inFile: value.Value{}.WithPos(start)}
}

func (r *jsonReader) document() (value.Value, error) {
	v, err := r.value(1)
	if err == nil && r.skipSpace() {
		err = r.expected("the end of the text")
	}
	return v, err
}

type jsonReader struct {
	ReadOptions
	text    string
	at      int
	pos     diag.Pos // of the offset counted
	counted int
	inFile  value.Value
	scratch [][]value.Entry // for each depth, so that a mapping is allocated once, at its size

	template *Template // if not nil, it is told of each string, and its markers may stand outside strings
}

func (r *jsonReader) here() diag.Pos {
	passed := r.text[r.counted:r.at]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.pos.Line += strings.Count(passed, "\n")
		r.pos.Column, passed = 1, passed[last+1:]
	}
	r.pos.Column += utf8.RuneCountInString(passed)
	r.counted = r.at
	return r.pos
}

func (r *jsonReader) expected(what string) error {
	if r.at == len(r.text) {
		return r.fail(diag.Errorf(r.here(), "invalid JSON: expected %s, but the text ends", what))
	}
	return r.fail(diag.Errorf(r.here(), "invalid JSON: expected %s", what))
}

// skipSpace reports whether any text is left.
func (r *jsonReader) skipSpace() bool {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return true
		}
	}
	return false
}

func (r *jsonReader) take(c byte) bool {
	if !r.skipSpace() || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *jsonReader) value(depth int) (v value.Value, err error) {
	if !r.skipSpace() {
		return v, r.expected("a value")
	}
	var pos diag.Pos
	if r.File != "" {
		pos = r.here()
	}
	switch c := r.text[r.at]; {
	case c != '[' && c != '{' && r.template != nil:
		return r.template.jsonScalar(r)
	case c == '"':
		v, err = r.string()
	case c != '[' && c != '{':
		v, err = r.literal()
	case depth > MaxDepth:
		err = r.fail(tooDeep(r.here(), ""))
	case c == '[':
		v, err = r.array(depth)
	default:
		v, err = r.object(depth)
	}
	if r.File != "" {
		v = v.WithPosIn(r.inFile, pos.Line, pos.Column)
	}
	return v, err
}

func (r *jsonReader) array(depth int) (value.Value, error) {
	r.at++
	var items []value.Value
	for !r.take(']') {
		if len(items) > 0 && !r.take(',') {
			return value.Value{}, r.expected("a comma or ]")
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	return value.NewList(items...), nil
}

func (r *jsonReader) object(depth int) (value.Value, error) {
	start := r.at
	r.at++
	for len(r.scratch) <= depth {
		r.scratch = append(r.scratch, nil)
	}
	members := mapBuilder{entries: r.scratch[depth][:0]}
	for !r.take('}') {
		if len(members.entries) > 0 && !r.take(',') {
			return value.Value{}, r.expected("a comma or }")
		}
		if !r.skipSpace() || r.text[r.at] != '"' {
			return value.Value{}, r.expected("a key in double quotes")
		}
		key, err := r.value(depth + 1)
		if err != nil {
			return key, err
		}
		if r.template != nil {
			r.template.scalars[len(r.template.scalars)-1].keyOf = start + 1
		}
		if !r.take(':') {
			return key, r.expected("a colon")
		}
		member, err := r.value(depth + 1)
		if err != nil {
			return member, err
		}
		if earlier, repeated := members.set(value.Entry{Key: key, Value: member}); repeated {
			r.warnRepeated(key, earlier)
		}
	}
	r.scratch[depth] = members.entries
	return value.NewMap(slices.Clone(members.entries)...), nil
}

func (r *jsonReader) string() (value.Value, error) {
	start, escapes := r.at, false
	for r.at++; r.at < len(r.text) && r.text[r.at] != '"'; r.at++ {
		if c := r.text[r.at]; c < ' ' {
			return value.Value{}, r.expected("a closing quote, or an escape for this control character")
		} else if c == '\\' && r.at+1 < len(r.text) {
			escapes = true
			r.at++
		}
	}
	if r.at == len(r.text) {
		return value.Value{}, r.expected("a closing quote")
	}
	r.at++
	s := r.text[start+1 : r.at-1]
	if !utf8.ValidString(s) {
		r.at = start
		return value.Value{}, r.expected("a string in UTF-8")
	}
	if escapes {
		var decoded string
		if json.Unmarshal([]byte(r.text[start:r.at]), &decoded) != nil {
			r.at = start
			return value.Value{}, r.expected(`a string whose escapes are \" \\ \/ \b \f \n \r \t or \uXXXX`)
		}
		s = decoded
	}
	return value.NewString(s), nil
}

// word returns the text up to the next punctuation or space.
func (r *jsonReader) word() string {
	rest := r.text[r.at:]
	if end := strings.IndexAny(rest, ",[]{}\" \n\r\t"); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (r *jsonReader) literal() (value.Value, error) {
	word := r.word()
	v, ok := jsonLiteral(word)
	if !ok {
		return v, r.expected("a value")
	}
	r.at += len(word)
	if r.AllText && !v.IsNull() {
		return value.NewString(word), nil
	}
	if r.Doubles && v.Kind() == value.Int {
		v, _ = parseFloat(word)
	}
	return v, nil
}

func jsonLiteral(word string) (value.Value, bool) {
	switch word {
	case "null":
		return value.Value{}, true
	case "true", "false":
		return value.NewBool(word == "true"), true
	case "NaN":
		return value.NewFloat(math.NaN()), true
	case "Infinity", "-Infinity":
		return value.NewFloat(math.Inf(signOf(word))), true
	}
	c := cursor{word}
	c.one("-")
	if !c.one("0") && c.run(digits) == "" {
		return value.Value{}, false
	}
	if c.done() {
		return parseInt(word)
	}
	if c.one(".") && c.run(digits) == "" {
		return value.Value{}, false
	}
	if c.one("eE") {
		c.one(signs)
		c.run(digits)
	}
	if !c.done() {
		return value.Value{}, false
	}
	return parseFloat(word)
}

package codec

import (
	"encoding/json"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

func (t *Template) parseJSON() bool {
	r := newJSONReader(t.skeleton, ReadOptions{AllText: true})
	r.template = t
	document, err := r.document()
	t.documents = []value.Value{document}
	return err == nil
}

// jsonScalar reads and records the next scalar, which may be a bare word with a marker in it.
func (t *Template) jsonScalar(r *jsonReader) (v value.Value, err error) {
	s, pos := sourceScalar{start: r.at}, r.here()
	switch word := r.word(); {
	case r.text[r.at] == '"':
		s.style = doubleStyle
		v, err = r.string()
	case strings.Contains(word, t.mark):
		v = value.NewString(word)
		r.at += len(word)
	default:
		v, err = r.literal()
	}
	s.end, s.old = r.at, v.Text()
	v = v.WithPos(pos)
	t.add(s, v.Pos())
	return v, err
}

func (t *Template) rewriteJSON(s sourceScalar) string {
	if s.style == doubleStyle {
		if text, ok := t.inPlace(s, t.skeleton[s.start:s.end], EscapeString); ok {
			return text
		}
	} else if _, literal := jsonLiteral(s.new); literal && !s.quote && json.Valid([]byte(s.new)) {
		return s.new
	}
	return doubleQuote(s.new)
}

package place

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
)

// Other is the Syntax of a file whose name says nothing: it is JSON if all of it is, and otherwise has no syntax.
func Other(text string, holes []codec.Hole) ([]codec.Hole, error) {
	if skeleton := skeletonOf(text, holes); json.Valid([]byte(skeleton)) {
		holes = slices.Clone(holes)
		escapeInJSON(skeleton, 0, holes)
	}
	return holes, nil
}

// What std.manifestYamlDoc and yaml_dump make of a string with a tag.
var quotedYAMLLine = regexp.MustCompile(`(?m)^ *(?:- +)*(?:(?:"[^"\n]*"|[\w./-]+): |- )("(?:[^"\\\n]|\\.)*")$`)

// Field is the Syntax of a string in a document. Code may have put JSON or YAML there, or in a part of it.
func Field(text string, holes []codec.Hole) ([]codec.Hole, error) {
	if !strings.Contains(text, `"`) {
		return holes, nil
	}
	skeleton, placed := skeletonOf(text, holes), slices.Clone(holes)
	escapeInJSON(skeleton, 0, placed)
	for _, match := range quotedYAMLLine.FindAllStringSubmatchIndex(skeleton, -1) {
		inside := within(placed, match[2], match[3])
		copy(inside, within(holes, match[2], match[3])) // it may be a line of JSON too
		escapeInString(skeleton, match[2], match[3], inside)
	}
	return placed, nil
}

// escapeInJSON escapes the holes that stand in a JSON object or array, from that offset of the skeleton on.
func escapeInJSON(skeleton string, at int, holes []codec.Hole) {
	for last := holes[len(holes)-1].Start; at < last; {
		i := strings.IndexAny(skeleton[at:last], "{[")
		if i < 0 {
			return
		}
		at += i
		var span json.RawMessage
		if json.NewDecoder(strings.NewReader(skeleton[at:])).Decode(&span) != nil || !slices.Contains(span, '"') {
			at++
			continue
		}
		escapeInSpan(lexer{text: skeleton[:at+len(span)], at: at}, holes)
		at += len(span)
	}
}

func escapeInSpan(l lexer, holes []codec.Hole) {
	for l.more() {
		start, end := l.at, l.upTo(`"`)
		for i, h := range within(holes, start, end) {
			if !h.Verbatim && !literal.MatchString(h.Text) && h.Text != "null" {
				within(holes, start, end)[i].Text = `"` + codec.EscapeString(h.Text) + `"`
			}
		}
		if l.at = end; l.more() {
			l.enclosed(unknown, `"`, `"`, true)
			escapeInString(l.text, end, l.at, within(holes, end, l.at))
		}
	}
}

// escapeInString escapes the holes of the string literal in that range, whose content may be JSON again.
func escapeInString(skeleton string, start, end int, holes []codec.Hole) {
	if len(holes) > 0 && strings.Contains(skeleton[start:end], `\"`) {
		var content strings.Builder
		inner, at := slices.Clone(holes), start+1
		for i, h := range holes {
			content.WriteString(unescape(skeleton[at:h.Start]))
			inner[i].Start, inner[i].End, at = content.Len(), content.Len()+len(filler), h.End
			content.WriteString(filler)
		}
		escapeInJSON(content.String()+unescape(skeleton[at:end-1]), 0, inner)
		for i := range holes {
			holes[i].Text = inner[i].Text
		}
	}
	for i, h := range holes {
		if !h.Verbatim {
			holes[i].Text = codec.EscapeString(h.Text)
		}
	}
}

func unescape(part string) (content string) {
	_ = json.Unmarshal([]byte(`"`+part+`"`), &content) // what is not JSON gives nothing, in which no JSON is found
	return content
}

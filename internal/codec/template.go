package codec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Format is the language of a Template.
type Format uint8

// The formats.
const (
	YAML Format = iota
	JSON
)

// A Hole is a range of bytes that Text replaces.
type Hole struct {
	Start, End int
	Text       string
	Verbatim   bool // Text is written as it is, wherever it stands
}

// FillVerbatim puts each hole's text in its place as it is. The holes are in order.
func FillVerbatim(text string, holes []Hole) string {
	if len(holes) == 0 {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	at := 0
	for _, hole := range holes {
		b.WriteString(text[at:hole.Start])
		b.WriteString(hole.Text)
		at = hole.End
	}
	b.WriteString(text[at:])
	return b.String()
}

// A Template is YAML or JSON text with holes. Filling it changes the content of scalars
// and never the structure, and leaves the bytes outside those scalars alone.
//
// Each hole is first replaced by a marker, which is harmless wherever it stands.
// Parsing that skeleton shows which scalar each hole belongs to.
type Template struct {
	format    Format
	bom       string // Fill puts it back
	skeleton  string
	mark      string // a marker is this, the hole's index, and this again
	holes     []Hole
	scalars   []sourceScalar // in the order of the text
	shape     *outline       // of YAML, to compare with the result's
	twins     [][]int        // strings that have one position, and of which some were set
	documents []value.Value
}

// A sourceScalar is a scalar of the skeleton.
type sourceScalar struct {
	start, end int    // in YAML, start may be that of an anchor or tag, and end is not known
	keyOf      int    // identifies the mapping, if this is a key
	old, new   string // the content
	line       uint32
	column     uint16
	style      scalarStyle
	inBrackets bool
	marked     bool // it has a tag or an anchor
	quote      bool
}

// ParseTemplate reports false if the text around the holes is not in that format.
// The holes are in order, and the text of those that are not verbatim is UTF-8.
func ParseTemplate(text string, format Format, holes []Hole) (*Template, bool) {
	all := []string{text}
	for _, hole := range holes {
		all = append(all, hole.Text)
	}
	t := &Template{format: format, holes: holes, mark: string(unusedRunes(1, all...))}
	markers := make([]Hole, len(holes))
	for i, hole := range holes {
		markers[i] = Hole{Start: hole.Start, End: hole.End, Text: t.mark + strconv.Itoa(i) + t.mark}
	}
	t.skeleton = FillVerbatim(text, markers)
	rest := strings.TrimLeft(t.skeleton, "\ufeff")
	t.bom, t.skeleton = strings.TrimSuffix(t.skeleton, rest), rest
	if format == JSON {
		return t, t.parseJSON()
	}
	return t, t.parseYAML()
}

// Documents returns the skeleton's documents, in which every scalar but null is a string.
// It returns none for YAML that ReadYAMLStream would refuse for another reason than its tags.
func (t *Template) Documents() []value.Value { return t.documents }

// Holes returns the holes in the content of a scalar of Documents, apart from the verbatim ones.
func (t *Template) Holes(content string) []Hole {
	var holes []Hole
	for _, hole := range t.markers(content) {
		if !hole.Verbatim {
			holes = append(holes, hole)
		}
	}
	return holes
}

func (t *Template) markers(text string) []Hole {
	var holes []Hole
	for rest := text; ; {
		_, inside, _ := strings.Cut(rest, t.mark)
		number, after, closed := strings.Cut(inside, t.mark)
		if !closed {
			return holes
		}
		i, err := strconv.ParseUint(number, 10, 31)
		if rest = inside; err == nil && int(i) < len(t.holes) {
			hole := t.holes[i]
			hole.Start, hole.End = len(text)-len(inside)-len(t.mark), len(text)-len(after)
			holes, rest = append(holes, hole), after
		}
	}
}

// find returns the scalar that a string of Documents comes from. Far out on a line, where
// positions have no column of their own, equal strings cannot be told apart, and it returns them all.
func (t *Template) find(scalar value.Value) (found []int) {
	pos := scalar.Pos()
	i, _ := slices.BinarySearchFunc(t.scalars, pos, func(s sourceScalar, pos diag.Pos) int {
		return cmp.Or(int(s.line)-pos.Line, int(s.column)-pos.Column)
	})
	for ; i < len(t.scalars) && int(t.scalars[i].line) == pos.Line && int(t.scalars[i].column) == pos.Column; i++ {
		if t.scalars[i].old == scalar.Text() {
			found = append(found, i)
		}
	}
	return found
}

// Set gives a string of Documents other content than its own with the holes filled.
func (t *Template) Set(scalar value.Value, content string) {
	all := t.find(scalar)
	if len(all) > 1 { // each call sets one, and Fill sees that they agree
		t.twins = append(t.twins, all)
	}
	if i := slices.IndexFunc(all, func(i int) bool { return t.scalars[i].new != content }); i >= 0 {
		t.scalars[all[i]].new = content
	}
}

// Bare returns a string of Documents with the type that it is read as, if it has no quotes, tag or anchor.
func (t *Template) Bare(scalar value.Value) (typed value.Value, bare bool) {
	s := t.scalars[t.find(scalar)[0]]
	if s.style != plainStyle || s.marked {
		return scalar, false
	}
	return parseScalar(plainKind(s.old), s.old)
}

// Quote forbids a string of Documents to stay bare.
func (t *Template) Quote(scalar value.Value) {
	for _, i := range t.find(scalar) {
		t.scalars[i].quote = true
	}
}

// add records a scalar, whose string in Documents has that position.
func (t *Template) add(s sourceScalar, pos diag.Pos) {
	s.new, s.line, s.column = FillVerbatim(s.old, t.Holes(s.old)), uint32(pos.Line), uint16(pos.Column)
	t.scalars = append(t.scalars, s)
}

// checkTwins refuses to guess which of two strings with one position was meant.
func (t *Template) checkTwins() error {
	for _, all := range t.twins {
		for _, i := range all[1:] {
			if s := &t.scalars[i]; s.new != t.scalars[all[0]].new {
				return diag.Newf("line %d is too long to tell its strings apart", t.lineOf(s)).WithHint("break it into several lines")
			}
		}
	}
	return nil
}

// Fill returns the text with its holes filled. An error holds none of their text.
func (t *Template) Fill() (string, error) {
	if err := cmp.Or(t.checkKeys(), t.checkTwins()); err != nil {
		return "", err
	}
	var edits []Hole
	for _, s := range t.scalars {
		switch {
		case s.new == s.old && (!s.quote || s.style != plainStyle):
		case t.format == JSON:
			edits = append(edits, Hole{Start: s.start, End: s.end, Text: t.rewriteJSON(s)})
		default:
			edits = append(edits, t.rewriteYAML(s))
		}
	}
	text := FillVerbatim(t.skeleton, edits)
	if t.format == YAML && len(edits) > 0 && !t.readsBack(text) {
		return "", diag.Newf("a ref's value cannot stand where its tag does without changing the structure").
			WithHint("a key is limited to 1024 characters; elsewhere, put the tag in double quotes")
	}
	rest := t.markers(text)
	for i, hole := range rest {
		if !hole.Verbatim { // it is in a comment, which a line break would end
			rest[i].Text = escape(hole.Text, "")
		}
	}
	return t.bom + FillVerbatim(text, rest), nil
}

func (t *Template) checkKeys() error {
	type key struct {
		mapping int
		text    string
	}
	renamed := map[int]bool{}
	for i := range t.scalars {
		if s := &t.scalars[i]; s.keyOf != 0 && s.new != s.old {
			renamed[s.keyOf] = true
		}
	}
	first := map[key]*sourceScalar{}
	for i := range t.scalars {
		s := &t.scalars[i]
		if !renamed[s.keyOf] {
			continue
		}
		if other := first[key{s.keyOf, s.new}]; other != nil && other.old != s.old {
			return diag.Newf("the keys on lines %d and %d are equal once their ref tags are replaced", t.lineOf(other), t.lineOf(s)).
				WithHint("give the refs different values, or remove one of the keys")
		}
		first[key{s.keyOf, s.new}] = s
	}
	return nil
}

func (t *Template) lineOf(s *sourceScalar) int { return strings.Count(t.skeleton[:s.start], "\n") + 1 }

// inPlace returns the scalar's source with only its markers replaced, each by its part of the new content.
// It reports false if the content changes elsewhere too.
func (t *Template) inPlace(s sourceScalar, source string, encode func(string) string) (string, bool) {
	inContent, inSource := t.Holes(s.old), t.Holes(source)
	if len(inContent) == 0 || len(inContent) != len(inSource) {
		return "", false
	}
	parts := make([]string, len(inContent))
	for i, hole := range inContent {
		parts[i] = hole.Text
	}
	if FillVerbatim(s.old, inContent) != s.new && !align(s.old, s.new, inContent, parts) {
		return "", false
	}
	for i, part := range parts {
		inSource[i].Text = encode(part)
	}
	return FillVerbatim(source, inSource), true
}

// align finds parts that turn before into after when they are put in its holes.
func align(before, after string, holes []Hole, parts []string) bool {
	last := len(holes) - 1
	rest, ok := strings.CutPrefix(after, before[:holes[0].Start])
	for i := 0; ok && i < last; i++ {
		parts[i], rest, ok = strings.Cut(rest, before[holes[i].End:holes[i+1].Start])
	}
	if ok {
		parts[last], ok = strings.CutSuffix(rest, before[holes[last].End:])
	}
	return ok
}

// needsEscape reports whether r cannot stand for itself within one line.
func needsEscape(r rune) bool { return !isPrintable(r) || isBreak(r) || r == '\ufeff' }

// escape escapes the special characters and those that need it, in a way that YAML and JSON share.
func escape(s, special string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case !needsEscape(r) && !strings.ContainsRune(special, r):
			b.WriteRune(r)
		case strings.ContainsRune("\"\\\n\r\t", r):
			b.Write(appendJSONEscape(nil, r))
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// EscapeString escapes s for the double quotes of YAML, JSON, TOML and HCL alike.
func EscapeString(s string) string { return escape(s, "\"\\\t") }

func doubleQuote(s string) string { return `"` + EscapeString(s) + `"` }

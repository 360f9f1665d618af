package codec

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/value"
)

func (t *Template) parseYAML() bool {
	if !utf8.ValidString(t.skeleton) {
		return false
	}
	var failure *syntaxError
	if t.shape, failure = parse(t.skeleton); failure != nil {
		return false
	}
	o := ReadOptions{AllText: true, Dialect: Kubectl}
	readable := checkLimits(t.shape, o) == nil
	if !readable && len(t.shape.nodes) > MaxValues {
		return false // the outline may not be whole
	}
	r := newYAMLReader(t.shape, t.skeleton, o)
	r.dropTags = true // such as CloudFormation's
	t.scalars = make([]sourceScalar, 0, len(t.shape.nodes))
	at := offsetFinder{text: t.skeleton, line: 1, column: 1}
	for i := 0; i < len(t.shape.nodes); {
		i = t.record(r, i, &at, false, 0)
	}
	if readable {
		t.documents, _ = r.documents()
	}
	return true
}

// record adds the scalars of node i, and returns the index of the node after them.
func (t *Template) record(r *yamlReader, i int, at *offsetFinder, inBrackets bool, keyOf int) int {
	n := &r.nodes[i]
	if n.kind == scalarNode {
		s := sourceScalar{style: n.style, inBrackets: inBrackets, marked: n.marked, keyOf: keyOf, old: r.content(n)}
		if s.old != "" { // an empty one may be placed at the next token
			s.start = at.find(int(n.line), int(n.column))
		}
		t.add(s, r.place(value.Value{}, n).Pos())
	}
	next := i + 1
	for member := range n.members() {
		keyOf = 0
		if n.kind == mappingNode && member%2 == 0 {
			keyOf = i + 1
		}
		next = t.record(r, next, at, inBrackets || n.brackets, keyOf)
	}
	return next
}

// An offsetFinder turns lines and columns, asked for in order, into offsets.
type offsetFinder struct {
	text                 string
	offset, line, column int
}

func (f *offsetFinder) find(line, column int) int {
	for ; f.line < line; f.line, f.column = f.line+1, 1 {
		f.offset += lineLength(f.text[f.offset:])
	}
	for ; f.column < column; f.column++ {
		_, size := utf8.DecodeRuneInString(f.text[f.offset:])
		f.offset += size
	}
	return f.offset
}

// readsBack reports whether text has the skeleton's structure and each scalar's new content.
func (t *Template) readsBack(text string) bool {
	result, failure := parse(text)
	scalars := t.scalars
	return failure == nil && slices.EqualFunc(result.nodes, t.shape.nodes, func(n, old node) bool {
		if n.kind != scalarNode || old.kind != scalarNode {
			return n.kind == old.kind && n.members() == old.members()
		}
		s := scalars[0]
		scalars = scalars[1:]
		return result.content(&n) == s.new
	})
}

// rewriteYAML tries the smallest change first: the markers alone, then the whole scalar in its own
// style, then double quotes, which hold anything. The parser says whether an attempt is good.
func (t *Template) rewriteYAML(s sourceScalar) Hole {
	start := skipProperties(t.skeleton, s.start)
	if s.style >= literalStyle {
		return t.rewriteBlock(s, start)
	}
	end := start + flowScalarLength(t.skeleton[start:], s)
	edit := Hole{Start: start, End: end, Text: t.rewriteFlow(s, t.skeleton[start:end])}
	if s.style == plainStyle && strings.HasPrefix(edit.Text, `"`) {
		// A tab may start the lines after a plain scalar, but not those after a quoted one.
		edit.End = len(t.skeleton) - len(strings.TrimLeftFunc(t.skeleton[end:], isSpace))
		gap := t.skeleton[end:edit.End]
		edit.Text += gap[:lineLength(gap)] + strings.ReplaceAll(gap[lineLength(gap):], "\t", " ")
	}
	return edit
}

func (t *Template) rewriteFlow(s sourceScalar, source string) string {
	encode, quote := EscapeString, `"`
	switch s.style {
	case plainStyle:
		if s.quote || !mayBePlain(s.new) {
			return doubleQuote(s.new)
		}
		encode, quote = func(part string) string { return escape(part, "\t") }, ""
	case singleStyle:
		encode, quote = func(part string) string { return strings.ReplaceAll(escape(part, ""), "'", "''") }, "'"
	}
	if text, ok := t.inPlace(s, source, encode); ok && standsAlone(text, s) {
		return text
	}
	if text := quote + encode(s.new) + quote; standsAlone(text, s) {
		return text
	}
	return doubleQuote(s.new)
}

// Requoted returns the holes of the scalars outside brackets to which Fill must add quotes:
// those that are a whole scalar, and those that are part of one.
func (t *Template) Requoted() (whole, parts []Hole) {
	for _, s := range t.scalars {
		if s.style != plainStyle || s.inBrackets || s.new == s.old || standsAlone(s.new, s) {
			continue
		}
		if holes := t.Holes(s.old); len(holes) == 1 && holes[0].End-holes[0].Start == len(s.old) {
			whole = append(whole, holes...)
		} else {
			parts = append(parts, holes...)
		}
	}
	return whole, parts
}

// mayBePlain rules out what parses as a scalar, but vanishes, merges or makes a reader fail.
func mayBePlain(content string) bool {
	_, valid := parseScalar(plainKind(content), content)
	return valid && content != "" && content != "<<" && content != "="
}

// standsAlone reports whether source is one scalar with the new content of s, in the place of s.
func standsAlone(source string, s sourceScalar) bool {
	if s.style != plainStyle {
		o, failure := parse(source) // its author may have used an escape that yaml.v3 lacks
		return failure == nil && o.isOnly(s.new, 0)
	}
	return holdsOnly(source, s.new, 0) && (!s.inBrackets || holdsOnly("["+source+"]", s.new, 1))
}

// holdsOnly reports whether text is one scalar with that content, inside so many lists.
// Other programs read the result, so what only purser accepts will not do.
func holdsOnly(text, content string, lists int) bool {
	o, err := parseStock(text)
	return err == nil && o.isOnly(content, lists)
}

func (o *outline) isOnly(content string, lists int) bool {
	last := lists + 1
	return len(o.nodes) == last+1 && o.nodes[last].kind == scalarNode && o.content(&o.nodes[last]) == content
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// skipProperties returns where a scalar itself starts, after any anchor, tag and comments.
func skipProperties(text string, at int) int {
	for {
		rest := strings.TrimLeftFunc(text[at:], isSpace)
		at = len(text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "#"):
			at += lineLength(rest)
		case strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!"):
			at = len(text) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return !isSpace(r) }))
		default:
			return at
		}
	}
}

// flowScalarLength returns the length of the plain or quoted scalar that starts text.
func flowScalarLength(text string, s sourceScalar) int {
	if s.style == plainStyle {
		// Only white space differs between a plain scalar's source and its content.
		rest := text
		for word := range strings.FieldsFuncSeq(s.old, isSpace) {
			rest = strings.TrimPrefix(strings.TrimLeftFunc(rest, isSpace), word)
		}
		return len(text) - len(rest)
	}
	for i := 1; i < len(text); i++ {
		if s.style == doubleStyle && text[i] == '\\' || s.style == singleStyle && strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}

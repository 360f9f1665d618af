package codec

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/pkg/value"
)

func (t *Template) parseYAML() bool {
	if !utf8.ValidString(t.skeleton) {
		return false
	}
	documents, failure := parse(t.skeleton)
	if failure != nil {
		return false
	}
	t.shape, _ = flatten(documents)
	at := offsetFinder{text: t.skeleton, line: 1, column: 1}
	r := yamlReader{meter: meter{ReadOptions: ReadOptions{AllText: true}}, built: map[*yaml.Node]value.Value{}}
	readable := true
	for _, document := range documents {
		t.record(document, &at, false, 0)
		if readable {
			v, err := r.document(document)
			t.documents, readable = append(t.documents, v), err == nil
		}
	}
	if !readable {
		t.documents = nil
	}
	return true
}

// record adds the scalars below n. It also drops tags, such as CloudFormation's, which the reader would refuse.
func (t *Template) record(n *yaml.Node, at *offsetFinder, inBrackets bool, keyOf int) {
	marked := n.Style&yaml.TaggedStyle != 0 || n.Anchor != ""
	n.Style &^= yaml.TaggedStyle
	switch n.Kind {
	case yaml.ScalarNode:
		s := sourceScalar{style: styleOfNode(n), inBrackets: inBrackets, marked: marked, keyOf: keyOf, old: n.Value}
		if n.Value != "" { // an empty one may be placed at the next token
			s.start = at.find(n.Line, n.Column)
		}
		n.Line = t.add(s)
	case yaml.SequenceNode:
		n.Tag = "!!seq"
	case yaml.MappingNode:
		n.Tag = "!!map"
	}
	identity := len(t.scalars) + 1
	for i, child := range n.Content {
		keyOf = 0
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			keyOf = identity
		}
		t.record(child, at, inBrackets || n.Style&yaml.FlowStyle != 0, keyOf)
	}
}

func styleOfNode(n *yaml.Node) scalarStyle {
	switch {
	case n.Style&yaml.SingleQuotedStyle != 0:
		return singleStyle
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return doubleStyle
	case n.Style&yaml.LiteralStyle != 0:
		return literalStyle
	case n.Style&yaml.FoldedStyle != 0:
		return foldedStyle
	}
	return plainStyle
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

// flatten returns the kind and size of every node, and the content of every scalar.
func flatten(documents []*yaml.Node) (shape []int, scalars []string) {
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		shape = append(shape, int(n.Kind), len(n.Content))
		if n.Kind == yaml.ScalarNode {
			scalars = append(scalars, n.Value)
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	for _, document := range documents {
		visit(document)
	}
	return shape, scalars
}

// readsBack reports whether text has the skeleton's structure and each scalar's new content.
func (t *Template) readsBack(text string) bool {
	documents, failure := parse(text)
	shape, scalars := flatten(documents)
	return failure == nil && slices.Equal(shape, t.shape) &&
		slices.EqualFunc(scalars, t.scalars, func(content string, s sourceScalar) bool { return content == s.new })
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
	encode, quote := escapeDouble, `"`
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

// mayBePlain rules out what parses as a scalar, but vanishes, merges or makes a reader fail.
func mayBePlain(content string) bool {
	_, valid := parseScalar(plainKind(content), content)
	return valid && content != "" && content != "<<" && content != "="
}

// standsAlone reports whether source is one scalar with the new content of s, in the place of s.
func standsAlone(source string, s sourceScalar) bool {
	if s.style != plainStyle {
		documents, _ := parse(source)
		return holdsOnly(documents, s.new, 0)
	}
	// Other programs read the result, so what only the masks allow will not do.
	documents, _ := decodeAll(strings.NewReader(source))
	if !s.inBrackets || !holdsOnly(documents, s.new, 0) {
		return holdsOnly(documents, s.new, 0)
	}
	documents, _ = decodeAll(strings.NewReader("[" + source + "]"))
	return holdsOnly(documents, s.new, 1)
}

// holdsOnly reports whether the documents are one scalar with that content, inside so many lists.
func holdsOnly(documents []*yaml.Node, content string, lists int) bool {
	shape, scalars := flatten(documents)
	return len(shape) == 2*(lists+2) && slices.Equal(scalars, []string{content})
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

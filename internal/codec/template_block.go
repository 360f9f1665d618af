package codec

import (
	"strings"
	"unicode/utf8"
)

// A sourceBlock is the source of a literal or folded scalar, in its parts.
type sourceBlock struct {
	header  string // such as |2-
	comment string // the rest of the header's line, without its end
	newline string // that end
	body    string // up to the last line that has content
	blank   string // the empty lines after that
	indent  int
}

func leadingSpaces(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlankLine(line string) bool {
	return strings.TrimRightFunc(strings.TrimLeft(line, " "), isBreak) == ""
}

// firstIndent returns the indentation of the first line that is not blank.
func firstIndent(text string) int {
	for text != "" && isBlankLine(text[:lineLength(text)]) {
		text = text[lineLength(text):]
	}
	return leadingSpaces(text)
}

// splitBlock takes apart the block scalar that starts text and has that content, which is not blank.
func splitBlock(text, content string) sourceBlock {
	line := text[:lineLength(text)]
	rest := text[len(line):]
	var b sourceBlock
	afterHeader := strings.TrimLeft(line[1:], signs+digits)
	b.header = line[:len(line)-len(afterHeader)]
	b.comment = strings.TrimRightFunc(afterHeader, isBreak)
	b.newline = afterHeader[len(b.comment):]
	b.indent = firstIndent(rest) - firstIndent(content)
	bodyEnd, end := 0, 0
	for end < len(rest) {
		line := rest[end : end+lineLength(rest[end:])]
		if !isBlankLine(line) && leadingSpaces(line) < b.indent {
			break
		}
		if end += len(line); !isBlankLine(line) || leadingSpaces(line) > b.indent {
			bodyEnd = end
		}
	}
	b.body, b.blank = rest[:bodyEnd], rest[bodyEnd:end]
	return b
}

func (b sourceBlock) String() string { return b.header + b.comment + b.newline + b.body + b.blank }

// indicator returns the header's indentation indicator, if it has one.
func (b sourceBlock) indicator() string { return strings.Trim(b.header, "|>"+signs) }

// holds reports whether the block, under a key as deep as its own, has that content.
func (b sourceBlock) holds(content string) bool {
	parent := 0
	if indicator := b.indicator(); indicator != "" {
		parent = max(b.indent-int(indicator[0]-'0'), 0)
	}
	return holdsOnly(strings.Repeat(" ", parent)+"- "+b.String(), content, 1)
}

// indented returns text with the block's line ends, and its indentation after each.
func (b sourceBlock) indented(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" || i == len(lines)-1 {
			lines[i] = strings.Repeat(" ", b.indent) + lines[i]
		}
	}
	return strings.Join(lines, b.newline)
}

// asLiteral returns a literal block with that content, whose header says how the content ends.
func (b sourceBlock) asLiteral(content string) sourceBlock {
	b.header = "|" + b.indicator()
	text := strings.TrimRight(content, "\n")
	switch ends := len(content) - len(text); {
	case ends == 0:
		b.header += "-"
	case ends > 1:
		b.header += "+"
		b.blank = strings.Repeat(b.newline, ends-1)
	}
	b.body = strings.TrimPrefix(b.indented("\n"+text), b.newline) + b.newline
	return b
}

func (t *Template) rewriteBlock(s sourceScalar, start int) Hole {
	b := splitBlock(t.skeleton[start:], s.old)
	edit := Hole{Start: start, End: start + len(b.String())}
	// A blank block has no line that fixes its indentation, so it could swallow a comment.
	if strings.TrimFunc(s.new, isSpace) != "" && !strings.ContainsFunc(s.new, func(r rune) bool { return r != '\n' && needsEscape(r) }) {
		for _, attempt := range append(t.blocksInPlace(s, b), b.asLiteral(s.new)) {
			if attempt.holds(s.new) {
				edit.Text = attempt.String()
				return edit
			}
		}
	}
	edit.Text = doubleQuote(s.new)
	if last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(t.skeleton[:start], " ")); isBreak(last) {
		edit.Text = " " + edit.Text // a block's header may stand in its key's column, and a quote may not
	}
	if strings.HasPrefix(b.comment, "#") {
		edit.Text += " "
	}
	edit.Text += b.comment + b.newline + b.blank
	return edit
}

func (t *Template) blocksInPlace(s sourceScalar, b sourceBlock) []sourceBlock {
	encoders := []func(string) string{b.indented}
	if s.style == foldedStyle {
		// Between two lines of text, folding takes away one line break.
		encoders = append(encoders, func(part string) string { return b.indented(lengthenBreaks(part)) })
	}
	var blocks []sourceBlock
	for _, encode := range encoders {
		if body, ok := t.inPlace(s, b.body, encode); ok {
			filled := b
			filled.body = body
			blocks = append(blocks, filled)
		}
	}
	return blocks
}

// lengthenBreaks adds one line break to each run of them.
func lengthenBreaks(text string) string {
	var b strings.Builder
	for i := range len(text) {
		if text[i] == '\n' && (i == 0 || text[i-1] != '\n') {
			b.WriteByte('\n')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

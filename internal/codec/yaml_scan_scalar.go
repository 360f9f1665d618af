package codec

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (s *scanner) scalarOrAlias(parent int, inBrackets bool) bool {
	n := s.here(scalarNode)
	n.start = uint32(s.at)
	var ok bool
	switch c := s.peek(0); c {
	case '*':
		n.kind, n.start = aliasNode, n.start+1
		n.size = uint32(len(s.name()))
		ok = n.size > 0 && (isBlank(s.peek(0)) || inBrackets)
	case '\'', '"':
		ok = s.quoted(&n, c)
	case '-', '?', ':':
		ok = !isBlank(s.peek(1)) && (c == '-' || !inBrackets) && s.plain(&n, parent, inBrackets)
	case 0, '\t', '\n', ',', '[', ']', '{', '}', '#', '&', '!', '|', '>', '%', '@', '`':
	default:
		ok = s.plain(&n, parent, inBrackets)
	}
	s.push(n)
	return ok
}

// plainLine moves to the end of the part of a plain scalar that is on this line, and returns it.
func (s *scanner) plainLine(inBrackets bool) string {
	text, start, end := s.source, s.at, s.at
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case classes[c]&mayEndPlain == 0:
		case c == ' ' || c == '\t':
			continue
		case c == '\n', c == '#' && i > start && isBlank(text[i-1]), c == ':' && (i+1 == len(text) || isBlank(text[i+1])),
			inBrackets && c != '#' && c != ':' && (c != '?' || isBlank(text[i-1])):
			s.at = end
			return text[start:end]
		}
		end = i + 1
	}
	s.at = end
	return text[start:end]
}

func (s *scanner) plain(n *node, parent int, inBrackets bool) bool {
	first := s.plainLine(inBrackets)
	n.size = uint32(len(first))
	for folded := false; ; folded = true {
		at, line, lineStart := s.at, s.line, s.lineStart
		breaks, ok := s.skipBreaks(parent + 1)
		var next string
		if breaks > 0 && s.peek(0) != '#' && !s.atMarker() && (inBrackets || s.indent() > parent) {
			next = s.plainLine(inBrackets)
		}
		if next == "" || !ok {
			s.at, s.line, s.lineStart = at, line, lineStart
			return ok
		}
		if !folded {
			n.start = s.decodedEnd()
			s.decoded.WriteString(first)
		}
		s.fold(breaks)
		s.decoded.WriteString(next)
		n.size = s.decodedEnd() - n.start
	}
}

// skipBreaks skips white space and counts its line breaks. After one, no tab may stand left of that column.
func (s *scanner) skipBreaks(tabsFrom int) (breaks int, ok bool) {
	for {
		switch s.peek(0) {
		case '\t':
			if breaks > 0 && s.indent() < tabsFrom {
				return breaks, false
			}
			s.at++
		case ' ':
			s.at++
		case '\n':
			s.nextLine()
			breaks++
		default:
			return breaks, true
		}
	}
}

// fold writes what so many line breaks between two words stand for.
func (s *scanner) fold(breaks int) {
	if breaks == 1 {
		s.decoded.WriteByte(' ')
	}
	s.writeBreaks(breaks - 1)
}

func (s *scanner) writeBreaks(count int) {
	for range count {
		s.decoded.WriteByte('\n')
	}
}

func (s *scanner) quoted(n *node, quote byte) bool {
	special := "\"\\\n"
	if n.style = doubleStyle; quote == '\'' {
		n.style, special = singleStyle, "'\n"
	}
	s.at++
	for start, first := s.decodedEnd(), true; ; first = false {
		length := strings.IndexAny(s.source[s.at:], special)
		if length < 0 || s.atMarker() {
			return false
		}
		part := s.source[s.at:][:length]
		s.at += length
		if s.peek(0) == quote && (quote == '"' || s.peek(1) != quote) {
			n.start, n.size = uint32(s.at-length), uint32(length)
			if s.at++; !first {
				s.decoded.WriteString(part)
				n.start, n.size = start, s.decodedEnd()-start
			}
			return true
		}
		if !s.quotedPart(part) {
			return false
		}
	}
}

// quotedPart writes a part of a quoted scalar, and the line break or escape that ends it.
func (s *scanner) quotedPart(part string) bool {
	if s.peek(0) == '\n' {
		s.decoded.WriteString(strings.TrimRight(part, " \t"))
		breaks, _ := s.skipBreaks(0)
		s.fold(breaks)
		return true
	}
	s.decoded.WriteString(part)
	switch {
	case s.peek(0) == '\'':
		s.decoded.WriteByte('\'')
		s.at += 2
	case s.peek(1) == '\n':
		s.at++
		breaks, _ := s.skipBreaks(0)
		s.writeBreaks(breaks - 1)
	default:
		r, size := unescape(s.source[s.at:])
		s.decoded.WriteRune(r)
		s.at += size
		return size > 0
	}
	return true
}

// unescape returns the character of the escape that starts text, and the escape's length, or 0.
// Beyond yaml.v3, it knows JSON's \/ and surrogate pairs.
func unescape(text string) (r rune, size int) {
	const letters, named = "0abt\tnvfre \"'\\/", "\x00\a\b\t\t\n\v\f\r\x1b \"'\\/"
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return rune(named[i]), 2
	}
	if i := strings.IndexByte("N_LP", text[1]); i >= 0 {
		return [...]rune{0x85, 0xa0, 0x2028, 0x2029}[i], 2
	}
	if r, ok := surrogatePair(text); ok {
		return r, pairLength
	}
	if r, size = hexEscape(text); !utf8.ValidRune(r) {
		return 0, 0
	}
	return r, size
}

func hexEscape(text string) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	size = 2 + [...]int{0, 2, 4, 8}[1+strings.IndexByte("xuU", text[1])]
	code, err := strconv.ParseUint(text[2:min(size, len(text))], 16, 31)
	if err != nil || size > len(text) {
		return 0, 0
	}
	return rune(code), size
}

const pairLength = len(`\ud83d\udd25`)

// surrogatePair returns the character of two escapes that start text, as JSON writers give one above U+FFFF.
func surrogatePair(text string) (r rune, ok bool) {
	high, first := hexEscape(text)
	low, second := hexEscape(text[first:])
	r = utf16.DecodeRune(high, low)
	return r, first == second && first+second == pairLength && r != utf8.RuneError
}

// blockScalar scans a literal or folded scalar, and moves to the token after it.
func (s *scanner) blockScalar(parent int) bool {
	n := s.here(scalarNode)
	if n.style, n.start = literalStyle, s.decodedEnd(); s.peek(0) == '>' {
		n.style = foldedStyle
	}
	s.at++
	header := cursor{s.source[s.at:]}
	chomping := header.take(signs)
	indent := int(header.take(digits[1:]) & 0xf)
	if chomping == 0 {
		chomping = header.take(signs)
	}
	if s.at = len(s.source) - len(header.rest); !s.atLineEnd() {
		return false
	}
	if s.at = s.lineEnd(); s.at < len(s.source) {
		s.nextLine()
	}
	if indent > 0 {
		indent += max(parent, 0)
	} else {
		indent = max(s.firstIndent(), parent+1, 1)
	}
	ended, blank := s.blockLines(indent, n.style == foldedStyle)
	if ended && chomping != '-' {
		s.writeBreaks(1)
	}
	if chomping == '+' {
		s.writeBreaks(blank)
	}
	n.size = s.decodedEnd() - n.start
	s.push(n)
	s.skipLines()
	return true
}

// firstIndent returns the most spaces that start a line, up to the first one that holds anything else.
// That may be a tab, as PyYAML has it and yaml.v3 does not.
func (s *scanner) firstIndent() (most int) {
	for i, spaces := s.at, 0; i < len(s.source) && (s.source[i] == ' ' || s.source[i] == '\n'); i++ {
		if spaces++; s.source[i] == '\n' {
			spaces = 0
		}
		most = max(most, spaces)
	}
	return most
}

// blockLines writes the lines of a block scalar. It returns whether the last has a line break, and how many empty lines follow.
func (s *scanner) blockLines(indent int, folded bool) (ended bool, blank int) {
	for afterText := false; ; {
		for s.indent() < indent && s.peek(0) == ' ' {
			s.at++
		}
		if s.peek(0) == '\n' {
			s.nextLine()
			blank++
			continue
		}
		if s.indent() != indent || s.at == len(s.source) {
			return ended, blank
		}
		isText := !isBlank(s.peek(0))
		if folded && afterText && isText {
			s.fold(blank + 1)
		} else if s.writeBreaks(blank); ended {
			s.writeBreaks(1)
		}
		end := s.lineEnd()
		s.decoded.WriteString(s.source[s.at:end])
		s.at, blank, afterText = end, 0, isText
		if ended = end < len(s.source); !ended {
			return false, 0
		}
		s.nextLine()
	}
}

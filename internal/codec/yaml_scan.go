package codec

import (
	"math"
	"strings"
	"unicode/utf8"
)

// A scanner outlines the YAML that people and programs usually write, many times as fast as yaml.v3 and in a
// fraction of its memory. It reports no errors: at a mistake or anything unusual it gives up, and yaml.v3 reads
// the text. A fuzz test holds it to yaml.v3's result. Its methods return false to give up.
type scanner struct {
	*outline
	at, line, lineStart int
	ascii               bool
	counted, characters int // the line has so many characters up to that offset
	depth, values       int
}

// scan returns the outline of text. If that has more than MaxValues values, it ends soon after the limit.
func scan(text string) (*outline, bool) {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	ascii, usual := checkAlphabet(text)
	if !usual || len(text) > math.MaxInt32/2 {
		return nil, false
	}
	// A slice that grows leaves several times its size in garbage.
	estimate := 2*strings.Count(text, ":") + strings.Count(text, "-") + strings.Count(text, ",") + strings.Count(text, "[") + 4
	s := scanner{outline: &outline{source: text, nodes: make([]node, 0, min(estimate, 2*MaxValues))}, line: 1, ascii: ascii}
	return s.outline, s.stream() || s.values > MaxValues
}

// checkAlphabet reports whether text is printable, and has no other line ends than \n.
func checkAlphabet(text string) (ascii, usual bool) {
	ascii = true
	for i := 0; i < len(text); i++ {
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || needsEscape(r) {
			return false, false
		}
		ascii = false
		i += size - 1
	}
	return ascii, true
}

// peek returns the byte so far ahead, or 0 past the end.
func (s *scanner) peek(ahead int) byte {
	if s.at+ahead < len(s.source) {
		return s.source[s.at+ahead]
	}
	return 0
}

func isBlank(c byte) bool { return c <= ' ' }

// isAt reports whether that indicator is next, followed by white space.
func (s *scanner) isAt(indicator byte) bool { return s.peek(0) == indicator && isBlank(s.peek(1)) }

// indent returns the column, counted from 0, of a place that has only spaces and indicators before it.
func (s *scanner) indent() int { return s.at - s.lineStart }

func (s *scanner) atMarker() bool {
	c := s.peek(0)
	return s.at == s.lineStart && (c == '-' || c == '.') && s.peek(1) == c && s.peek(2) == c && isBlank(s.peek(3))
}

func (s *scanner) atDocumentEnd() bool { return s.at == len(s.source) || s.atMarker() }

// nextLine steps over a line break.
func (s *scanner) nextLine() {
	s.at++
	s.line, s.lineStart = s.line+1, s.at
}

func (s *scanner) lineEnd() int {
	if i := strings.IndexByte(s.source[s.at:], '\n'); i >= 0 {
		return s.at + i
	}
	return len(s.source)
}

// here returns a node that starts at the next character.
func (s *scanner) here(kind nodeKind) node {
	column := s.indent()
	if !s.ascii {
		if s.counted < s.lineStart || s.counted > s.at {
			s.counted, s.characters = s.lineStart, 0
		}
		s.characters += utf8.RuneCountInString(s.source[s.counted:s.at])
		s.counted, column = s.at, s.characters
	}
	return node{kind: kind, line: uint32(s.line), column: uint32(column + 1)}
}

func (s *scanner) push(n node) int {
	s.nodes = append(s.nodes, n)
	return len(s.nodes) - 1
}

// count notes that the next node is a value of that container, and not a key.
func (s *scanner) count(container int) bool {
	if s.values > MaxValues {
		return false
	}
	s.nodes[container].size++
	s.values++
	return true
}

func (s *scanner) skipBlanks() {
	for c := s.peek(0); c == ' ' || c == '\t'; c = s.peek(0) {
		s.at++
	}
}

// skipLines moves to the next token outside brackets. It stops at a tab, which no token can start with.
func (s *scanner) skipLines() {
	for s.at < len(s.source) {
		switch s.source[s.at] {
		case ' ':
			s.at++
		case '\n':
			s.nextLine()
		case '#':
			s.at = s.lineEnd()
		default:
			return
		}
	}
}

func (s *scanner) atLineEnd() bool {
	s.skipBlanks()
	c := s.peek(0)
	return c == '\n' || c == '#' || c == 0
}

// endLine moves to the next token, which must be on another line.
func (s *scanner) endLine() bool {
	ends := s.atLineEnd()
	s.skipLines()
	return ends
}

func (s *scanner) stream() bool {
	for s.skipLines(); s.at < len(s.source); {
		explicit := s.atMarker() && s.peek(0) == '-'
		if !explicit && (len(s.nodes) > 0 || s.atMarker()) || !s.count(s.push(s.here(documentNode))) {
			return false
		}
		if explicit {
			if s.at += len("---"); s.atLineEnd() {
				s.skipLines()
			}
		}
		if s.atDocumentEnd() {
			s.pushEmptyDocument()
		} else if !s.blockNode(-1, !explicit || s.line > int(s.nodes[len(s.nodes)-1].line), false) || !s.atDocumentEnd() {
			return false
		}
		if s.peek(0) == '.' {
			if s.at += len("..."); !s.endLine() {
				return false
			}
		}
	}
	return true
}

func (s *scanner) pushEmptyDocument() {
	empty := s.here(scalarNode)
	if empty.column > 1 {
		empty.line, empty.column = empty.line+1, 1 // the stream ends on a line of its own
	}
	s.push(empty)
}

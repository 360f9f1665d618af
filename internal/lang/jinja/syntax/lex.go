package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenDelimiter // {{ }} {% %}
	tokenOperator
	tokenName
	tokenLiteral
)

type token struct {
	Pos
	kind  tokenKind
	text  string
	value py.Value // of a literal
}

type lexer struct {
	source string
	offset int
	pos    Pos // of offset
	tokens []token
}

// lex returns the tokens up to the end of the source, or up to a fault.
func lex(source string) ([]token, *Error) {
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	l := &lexer{source: strings.TrimSuffix(source, "\n"), pos: Pos{1, 1}}
	fault := catch(func() {
		for start := findTag(l.rest()); start >= 0; start = findTag(l.rest()) {
			l.textBeforeTag(start)
			l.tag()
		}
		l.text(len(l.rest()), len(l.rest()))
	})
	return append(l.tokens, token{Pos: l.pos}), fault
}

func findTag(s string) int {
	for i := 0; ; i++ {
		found := strings.IndexByte(s[i:], '{')
		if i += found; found < 0 || i+1 == len(s) {
			return -1
		}
		if c := s[i+1]; c == '{' || c == '%' || c == '#' {
			return i
		}
	}
}

func (l *lexer) rest() string { return l.source[l.offset:] }

func (l *lexer) advance(n int) {
	passed := l.rest()[:n]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		l.pos = Pos{l.pos.Line + strings.Count(passed, "\n"), 1}
		passed = passed[last+1:]
	}
	l.pos.Column += utf8.RuneCountInString(passed)
	l.offset += n
}

func (l *lexer) emit(kind tokenKind, n int, value py.Value) {
	l.tokens = append(l.tokens, token{l.pos, kind, l.rest()[:n], value})
	l.advance(n)
}

// text emits the first keep of the next n bytes.
func (l *lexer) text(keep, n int) {
	if keep > 0 {
		l.emit(tokenText, keep, nil)
	}
	l.advance(n - keep)
}

// textBeforeTag emits n bytes, less the white space that the tag after them strips.
func (l *lexer) textBeforeTag(n int) {
	text, tag := l.rest()[:n], l.rest()[n:]
	switch {
	case strings.HasPrefix(tag[2:], "-"):
		text = strings.TrimRightFunc(text, py.IsSpace)
	case tag[1] != '{' && !strings.HasPrefix(tag[2:], "+"):
		line := strings.LastIndexByte(text, '\n') + 1
		if (line > 0 || l.pos.Column == 1) && spaces(text[line:]) == len(text)-line {
			text = text[:line]
		}
	}
	l.text(len(text), n)
}

func spaces(s string) int { return len(s) - len(strings.TrimLeftFunc(s, py.IsSpace)) }

// opening is the length of the delimiter that starts s, with its sign.
func opening(s string) int {
	if len(s) > 2 && (s[2] == '-' || s[2] == '+') {
		return 3
	}
	return 2
}

// closing is the length of the delimiter end at the start of s, with its sign and what it strips, or 0.
func closing(s, end string) int {
	trims := end != "}}"
	switch {
	case len(s) > 2 && s[0] == '-' && s[1:3] == end:
		return 3 + spaces(s[3:])
	case len(s) > 2 && s[0] == '+' && s[1:3] == end && trims:
		return 3
	case !strings.HasPrefix(s, end):
		return 0
	case trims && strings.HasPrefix(s[2:], "\n"):
		return 3
	}
	return 2
}

// wordTag returns the offset of the closing delimiter if s starts with {% word %}, or 0.
func wordTag(s, word string) int {
	n := opening(s)
	n += spaces(s[n:])
	if s[1] != '%' || !strings.HasPrefix(s[n:], word) {
		return 0
	}
	n += len(word)
	if n += spaces(s[n:]); closing(s[n:], "%}") == 0 {
		return 0
	}
	return n
}

func (l *lexer) tag() {
	s := l.rest()
	switch end := wordTag(s, "raw"); {
	case end > 0 && s[end] == '-':
		l.raw(end + closing(s[end:], "%}"))
	case end > 0 && s[end] == '%':
		l.raw(end + 2)
	case s[1] == '#':
		l.comment()
	case s[1] == '%':
		l.code("%}")
	default:
		l.code("}}")
	}
}

func (l *lexer) raw(tagLength int) {
	start := l.pos
	l.advance(tagLength)
	s := l.rest()
	for i := 0; s != ""; i += 2 {
		found := strings.Index(s[i:], "{%")
		if found < 0 {
			fail(start, "add {% endraw %}", "this raw block is never closed")
		}
		i += found
		if end := wordTag(s[i:], "endraw"); end > 0 {
			l.textBeforeTag(i)
			l.advance(end + closing(s[i+end:], "%}"))
			return
		}
	}
}

func (l *lexer) comment() {
	s := l.rest()
	body := opening(s)
	if body == len(s) { // Jinja2 forgives an opening that ends the template
		l.advance(body)
		return
	}
	end := strings.Index(s[body:], "#}")
	if end < 0 {
		fail(l.pos, "end it with #}, or put text such as ${#array[@]} between {% raw %} and {% endraw %}", "this comment is never closed")
	}
	if end += body; end > body && (s[end-1] == '-' || s[end-1] == '+') {
		end--
	}
	l.advance(end + closing(s[end:], "#}"))
}

// code emits the tokens of one tag. Inside brackets, }} is two closing braces.
func (l *lexer) code(end string) {
	start, sign := l.pos, opening(l.rest())-2
	l.emit(tokenDelimiter, 2, nil)
	l.advance(sign)
	for depth := 0; ; {
		l.advance(spaces(l.rest()))
		if l.rest() == "" {
			fail(start, "end it with "+end, "this tag is never closed")
		}
		if n := closing(l.rest(), end); n > 0 && (depth <= 0 || end == "%}") {
			l.tokens = append(l.tokens, token{l.pos, tokenDelimiter, end, nil})
			l.advance(n)
			return
		}
		switch l.rest()[0] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		l.token()
	}
}

func (l *lexer) token() {
	s := l.rest()
	switch c := s[0]; {
	case isDigit(c):
		l.number()
	case c == '"' || c == '\'':
		l.quoted()
	case py.IdentifierLength(s) > 0:
		l.emit(tokenName, py.IdentifierLength(s), nil)
	case len(s) > 1 && (s[1] == '=' && strings.IndexByte("=!<>", c) >= 0 || s[:2] == "//" || s[:2] == "**"):
		l.emit(tokenOperator, 2, nil)
	default: // the parser refuses a character that is no operator
		_, size := utf8.DecodeRuneInString(s)
		l.emit(tokenOperator, size, nil)
	}
}

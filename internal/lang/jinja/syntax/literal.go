package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

const decimal = "0123456789"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// digits returns where a run of digits that starts at i ends. One underscore may come before each.
func digits(s string, i int, set string) int {
	for {
		next := i
		if next < len(s) && s[next] == '_' {
			next++
		}
		if next >= len(s) || strings.IndexByte(set, s[next]) < 0 {
			return i
		}
		i = next + 1
	}
}

func (l *lexer) number() {
	s := l.rest()
	// In a.0.1 the numbers are two indexes.
	if n := floatLength(s); n > 0 && l.source[l.offset-1] != '.' {
		f, _ := py.ParseFloat(s[:n])
		l.emit(tokenLiteral, n, py.Float(f))
		return
	}
	n := integerLength(s)
	i, ok := py.ParseInt(s[:n], 0)
	if !ok {
		fail(l.pos, "", "this number is too long")
	}
	l.emit(tokenLiteral, n, i)
}

func floatLength(s string) int {
	whole := digits(s, 0, decimal)
	n := whole
	if n+1 < len(s) && s[n] == '.' && isDigit(s[n+1]) {
		n = digits(s, n+1, decimal)
	}
	if e := n + 1; e < len(s) && s[n]|0x20 == 'e' {
		if s[e] == '+' || s[e] == '-' {
			e++
		}
		if e < len(s) && isDigit(s[e]) {
			n = digits(s, e, decimal)
		}
	}
	if n == whole {
		return 0
	}
	return n
}

func integerLength(s string) int {
	if s[0] != '0' {
		return digits(s, 0, decimal)
	}
	if len(s) > 2 {
		if base := strings.IndexByte("box", s[1]|0x20); base >= 0 {
			if n := digits(s, 2, [...]string{"01", "01234567", decimal + "abcdefABCDEF"}[base]); n > 2 {
				return n
			}
		}
	}
	return digits(s, 0, "0")
}

func (l *lexer) quoted() {
	s := l.rest()
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			l.emit(tokenLiteral, i+1, py.Str(l.unescape(s[1:i])))
			return
		}
	}
	fail(l.pos, "", "this string is never closed")
}

func (l *lexer) unescape(s string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		text, n := l.escape(after)
		b.WriteString(text)
		s = after[n:]
	}
}

// escape decodes what follows a backslash, and returns how many bytes that took.
func (l *lexer) escape(s string) (text string, n int) {
	c := s[0]
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1
	}
	switch {
	case c == '\n':
		return "", 1
	case '0' <= c && c <= '7':
		n = min(3, len(s)-len(strings.TrimLeft(s, "01234567")))
		code, _ := strconv.ParseInt(s[:n], 8, 32)
		return string(rune(code)), n
	case c == 'x' || c == 'u' || c == 'U':
		n = 1 + 2<<strings.IndexByte("xuU", c)
		code, err := strconv.ParseUint(s[1:min(n, len(s))], 16, 31)
		if err != nil || n > len(s) || !utf8.ValidRune(rune(code)) {
			fail(l.pos, `write \\ for a backslash`, `this string has a \%c escape that names no character`, c)
		}
		return string(rune(code)), n
	case c == 'N':
		fail(l.pos, `write the character itself, or \\ for a backslash`, `the \N escape is not supported`)
	case c >= utf8.RuneSelf:
		// Jinja2 turns such a character into an escape first, whose backslash this one then escapes.
		r, size := utf8.DecodeRuneInString(s)
		return py.ASCII(string(r)), size
	}
	return fmt.Sprintf(`\%c`, c), 1
}

package place

import (
	"strings"

	"github.com/purser-dev/purser/internal/codec"
)

// TOML is the Syntax of a TOML file.
func TOML(text string, holes []codec.Hole) ([]codec.Hole, error) { return by(lexTOML)(text, holes) }

var (
	tomlValue = bare(codec.EscapeString)
	tomlKey   = &rule{where: "in a bare TOML key", hint: quoteIt, write: func(value string, _ spot) (string, bool) {
		return value, name.MatchString(value)
	}}
	tomlBasic = &rule{write: func(value string, at spot) (string, bool) {
		if rest, spaced := strings.CutPrefix(value, " "); spaced && strings.HasSuffix(strings.TrimRight(at.before, " \t\r\n"), `\`) {
			return `\u0020` + codec.EscapeString(rest), true // a backslash at the end of a line eats spaces
		}
		return codec.EscapeString(value), true
	}}
	tomlLiteral = &rule{where: "in TOML's single quotes", hint: quoteIt, literal: true, write: func(value string, _ spot) (string, bool) {
		return value, !strings.Contains(value, "'") && !hasControl(value, "\t")
	}}
	tomlLines = &rule{where: "in TOML's single quotes", hint: quoteIt, literal: true, write: func(value string, at spot) (string, bool) {
		closes := strings.Contains(at.before[max(len(at.before)-2, 0):]+value+(at.after + "'")[:min(len(at.after)+1, 2)], "'''")
		return value, !closes && !hasControl(value, "\t\n") && (at.before != "" || !strings.HasPrefix(value, "\n"))
	}}
)

func lexTOML(l *lexer) {
	for code, depth := tomlKey, 0; l.more(); {
		switch c := l.text[l.at]; {
		case c == '#':
			l.mark(comment, l.upTo("\n"))
		case l.has(`"""`):
			l.tomlLines(tomlBasic, `"""`)
		case l.has("'''"):
			l.tomlLines(tomlLines, "'''")
		case c == '"':
			l.enclosed(tomlBasic, `"`, `"`, true)
		case c == '\'':
			l.enclosed(tomlLiteral, "'", "'", false)
		default:
			depth += bracketStep(c)
			if c == '=' {
				code = tomlValue
			} else if c == '\n' && depth == 0 {
				code = tomlKey
			}
			l.mark(code, l.at+1)
		}
	}
}

func bracketStep(c byte) int {
	switch c {
	case '[', '{':
		return 1
	case ']', '}':
		return -1
	}
	return 0
}

// tomlLines moves over a multi-line string, whose content may end in quotes.
func (l *lexer) tomlLines(r *rule, quotes string) {
	for l.enclosed(r, quotes, quotes, r == tomlBasic); l.has(quotes[:1]); {
		l.skip(1)
	}
}

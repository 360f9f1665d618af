package place

import (
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
)

// Shell is the Syntax of a script for sh, bash and their kin.
func Shell(text string, holes []codec.Hole) ([]codec.Hole, error) {
	return by(func(l *lexer) {
		for l.more() {
			l.shellCode()
		}
	})(text, holes)
}

var shebang = regexp.MustCompile(`^#![^\n]*\b(ba|da|a|k|z)?sh\b`)

// IsScript reports whether the first line of text names a shell.
func IsScript(text string) bool { return strings.HasPrefix(text, "#!") && shebang.MatchString(text) }

const assignIt = "assign the tag to a variable on a line of its own, and use that"

var (
	inSingle   = strings.NewReplacer("'", `'\''`)
	inDouble   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	inDocument = strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`")

	shellWord = shellRule("outside quotes", false, func(value string) string {
		if value != "" && word().MatchString(value) {
			return value
		}
		return "'" + inSingle.Replace(value) + "'"
	})
	shellSingle   = shellRule("", true, inSingle.Replace)
	shellDouble   = shellRule("in double quotes", false, inDouble.Replace)
	shellDocument = shellRule("in a here-document", true, inDocument.Replace)
	shellVerbatim = shellRule("", true, func(value string) string { return value })
	shellOther    = &rule{where: "in that part of a shell script", hint: assignIt, write: unknown.write}

	shellHereDocument = regexp.MustCompile(`^<<(-?)[ \t]*((?:[^\s;&|<>()'"]|'[^'\n]*'|"[^"\n]*")+)`)
	caseWord          = regexp.MustCompile(`^case\s`)
)

// shellRule returns the rule of a place. If it has no name, a $ or backslash before the value does nothing there.
func shellRule(where string, literal bool, escape func(string) string) *rule {
	return &rule{where: "in a shell script " + where, hint: assignIt, literal: literal, write: func(value string, at spot) (string, bool) {
		joins := where != "" && (strings.HasSuffix(at.before, "$") || strings.HasSuffix(at.before, `\`))
		losesTab := at.delimiter != "" && strings.Contains("\n"+value, "\n\t") && strings.Contains("\n"+at.before, "\n\t")
		return escape(value), !strings.Contains(value, "\x00") && !losesTab && (!joins || word().MatchString(value))
	}}
}

// shellCode moves over commands, up to and including a closing parenthesis that none of them opened.
func (l *lexer) shellCode() {
	var documents [][]string // those that start after this line
	for depth, nested := 0, l.at > 0; l.more() && depth >= 0; {
		c, startsWord := l.text[l.at], l.at == 0 || strings.IndexByte(" \t\n;&|()", l.text[l.at-1]) >= 0
		switch {
		case c == '#' && startsWord:
			l.mark(comment, l.upTo("\n"))
		case c == 'c' && startsWord && nested && caseWord.MatchString(l.text[l.at:]):
			l.mark(shellOther, len(l.text)) // its patterns end in ), so nothing is known from here on
		case c == '\n' && documents != nil:
			l.skip(1)
			l.shellDocuments(documents)
			documents = nil
		case l.has("<<<"):
			l.mark(shellWord, l.at+3)
		case l.has("<<") && shellHereDocument.MatchString(l.text[l.at:]):
			documents = append(documents, shellHereDocument.FindStringSubmatch(l.text[l.at:]))
			l.skip(len(documents[len(documents)-1][0]))
		case l.shellQuoted() || l.shellExpansion(shellWord):
		default:
			depth += strings.Count(string(c), "(") - strings.Count(string(c), ")")
			if l.mark(shellWord, l.at+1); !nested {
				depth = 0
			}
		}
	}
}

func (l *lexer) shellQuoted() bool {
	switch {
	case l.has("'"):
		l.enclosed(shellSingle, "'", "'", false)
	case l.has("$'"):
		l.enclosed(shellOther, "$'", "'", true)
	case l.has("(("):
		l.shellNested("(", ")")
	case l.has(`"`):
		l.skip(1)
		l.shellText(shellDouble)
		l.skip(1)
	default:
		return false
	}
	return true
}

// shellExpansion moves over an escape or a substitution, if one is next.
func (l *lexer) shellExpansion(r *rule) bool {
	switch {
	case l.has(`\`):
		l.mark(r, l.at+2)
	case l.has("`"):
		l.enclosed(shellOther, "`", "`", true)
	case l.has("$(("):
		l.shellNested("(", ")")
	case l.has("${"):
		l.shellNested("{", "}")
	case l.has("$("):
		l.skip(2)
		l.shellCode()
	default:
		return false
	}
	return true
}

// shellNested moves over arithmetic or a parameter's expansion, where quoting has rules of its own.
func (l *lexer) shellNested(opener, closer string) {
	l.mark(shellOther, l.upTo(opener)+1)
	for depth := 1; depth > 0 && l.more(); {
		switch {
		case l.has(`"`):
			l.enclosed(shellOther, `"`, `"`, true)
			continue
		case l.has(`\`):
			l.mark(shellOther, l.at+1)
		case l.has(opener):
			depth++
		case l.has(closer):
			depth--
		}
		l.mark(shellOther, l.at+1)
	}
}

func (l *lexer) shellText(r *rule) {
	for l.more() && (r != shellDouble || !l.has(`"`)) {
		if !l.shellExpansion(r) {
			l.mark(r, l.at+1)
		}
	}
}

func (l *lexer) shellDocuments(openers [][]string) {
	for _, opener := range openers {
		delimiter := strings.NewReplacer("'", "", `"`, "", `\`, "").Replace(opener[2])
		l.hereDocument(delimiter, strings.ReplaceAll(opener[1], "-", "\t"), func() {
			if delimiter == opener[2] {
				l.shellText(shellDocument)
			} else {
				l.mark(shellVerbatim, len(l.text))
			}
		})
	}
}

package place

import (
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc/once"
)

// Terraform is the Syntax of HCL, as in a .tf file.
func Terraform(text string, holes []codec.Hole) ([]codec.Hole, error) {
	return by(func(l *lexer) {
		for l.more() {
			l.hclCode()
		}
	})(text, holes)
}

// TerraformString is the Syntax of a string in a .tf.json file, which is a template.
func TerraformString(text string, holes []codec.Hole) ([]codec.Hole, error) {
	return by(func(l *lexer) { l.hclTemplate(hclText) })(text, holes)
}

var sequences = strings.NewReplacer("${", "$${", "%{", "%%{")

// noSequence escapes ${ and %{. It fails if the value would make or unmake one together with the text beside it.
func noSequence(value string, at spot) (string, bool) {
	for _, sign := range []string{"$", "%"} {
		opens := func(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, sign), "{") }
		if strings.HasSuffix(value, sign) && opens(at.after) || strings.HasSuffix(at.before, sign) && opens(value+at.after) {
			return "", false
		}
	}
	return sequences.Replace(value), true
}

// interpolated writes a value as ${"…"}, which a template's own rules leave alone.
func interpolated(value string, at spot) (string, bool) {
	return `${"` + sequences.Replace(codec.EscapeString(value)) + `"}`, !strings.HasSuffix(at.before, "$")
}

// isStripped reports whether a ~ beside the value would take white space from it.
func isStripped(value string, at spot) bool {
	earlier, later := strings.TrimRightFunc(at.earlier, unicode.IsSpace), strings.TrimLeftFunc(at.later, unicode.IsSpace)
	return strings.TrimSpace(value) != value && (strings.HasSuffix(earlier, "~}") || strings.HasPrefix(later, "${~") || strings.HasPrefix(later, "%{~"))
}

// asText writes a value where there are no escapes. Terraform drops a byte order mark there, and misreads what follows a lone CR.
func asText(value string, at spot) (string, bool) {
	if isStripped(value, at) || strings.ContainsAny(strings.ReplaceAll(value, "\r\n", ""), "\r\ufeff") {
		return interpolated(value, at)
	}
	return noSequence(value, at)
}

// asIndented writes a value in a here-document from which Terraform takes the least indentation of the lines that are not blank.
func asIndented(value string, at spot) (string, bool) {
	startsLine := strings.TrimSpace(at.earlier[strings.LastIndexByte(at.earlier, '\n')+1:]) == ""
	if strings.Contains(value, "\n") || startsLine && (value == "" || strings.TrimLeftFunc(value, unicode.IsSpace) != value) {
		return interpolated(value, at)
	}
	return asText(value, at)
}

const moveIt = "put a space between the tag and the $, % or { beside it, or pass the value in a local"

var (
	hclExpression = bare(func(value string) string { return sequences.Replace(codec.EscapeString(value)) })
	hclQuoted     = &rule{where: "in a Terraform string", hint: moveIt, write: func(value string, at spot) (string, bool) {
		if isStripped(value, at) {
			return interpolated(value, at)
		}
		return noSequence(codec.EscapeString(value), at)
	}}
	hclText     = &rule{where: "in a Terraform template", hint: moveIt, literal: true, write: asText}
	hclIndented = &rule{where: "in an indented here-document", hint: quoteIt, literal: true, write: asIndented}
	hclComment  = &rule{where: comment.where, hint: comment.hint, write: func(value string, _ spot) (string, bool) {
		return value, !strings.Contains("*"+value+"/", "*/")
	}}
	hclHereDocument = once.Regexp(`^<<(-?)([\pL_][\pL\pN_-]*)\r?\n`)
)

// hclCode moves over expressions, up to and including a closing brace that none of them opened.
func (l *lexer) hclCode() {
	for depth := 0; l.more() && depth >= 0; {
		switch {
		case l.has("#") || l.has("//"):
			l.mark(comment, l.upTo("\n"))
		case l.has("/*"):
			l.enclosed(hclComment, "/*", "*/", false)
		case l.has(`"`):
			l.skip(1)
			l.hclTemplate(hclQuoted)
			l.skip(1)
		case l.has("<<") && l.hclHereDocument():
		default:
			depth += bracketStep(l.text[l.at])
			l.mark(hclExpression, l.at+1)
		}
	}
}

func (l *lexer) hclHereDocument() bool {
	match := hclHereDocument().FindStringSubmatch(l.text[l.at:])
	if match == nil {
		return false
	}
	r := hclText
	if l.skip(len(match[0])); match[1] == "-" {
		r = hclIndented
	}
	l.hereDocument(match[2], " \t", func() { l.hclTemplate(r) })
	return true
}

func (l *lexer) hclTemplate(r *rule) {
	for l.more() && (r != hclQuoted || !l.has(`"`)) {
		switch {
		case l.has("$${") || l.has("%%{"):
			l.mark(r, l.at+3)
		case l.has("${") || l.has("%{"):
			l.mark(r, l.at+2) // a $ before it would undo it, so the text sees it
			l.hclCode()
		case r == hclQuoted && l.has(`\`):
			l.mark(r, l.at+2)
		default:
			l.mark(r, l.at+1)
		}
	}
}

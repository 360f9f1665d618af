package place

import (
	"strings"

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

const moveIt = "put a space between the tag and the $, % or { beside it, or pass the value in a local"

var (
	hclExpression = bare(func(value string) string { return sequences.Replace(codec.EscapeString(value)) })
	hclQuoted     = &rule{where: "in a Terraform string", hint: moveIt, write: func(value string, at spot) (string, bool) {
		return noSequence(codec.EscapeString(value), at)
	}}
	hclText     = &rule{where: "in a Terraform template", hint: moveIt, literal: true, write: noSequence}
	hclIndented = &rule{where: "in an indented here-document", hint: quoteIt, literal: true, write: func(value string, at spot) (string, bool) {
		// Terraform takes away the least indentation of all lines, which a line of the value must not lessen.
		text, ok := noSequence(value, at)
		return strings.ReplaceAll(text, "\n", "\n"+leastIndent(at.before+filler+at.after)), ok
	}}
	hclComment = &rule{where: comment.where, hint: comment.hint, write: func(value string, _ spot) (string, bool) {
		return value, !strings.Contains("*"+value+"/", "*/")
	}}
	hclHereDocument = once.Regexp(`^<<(-?)([\pL_][\pL\pN_-]*)\r?\n`)
)

func leastIndent(text string) string {
	least := text
	for line := range strings.Lines(text) {
		if indent := len(line) - len(strings.TrimLeft(line, " \t")); strings.TrimSpace(line) != "" && indent < len(least) {
			least = line[:indent]
		}
	}
	return least
}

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

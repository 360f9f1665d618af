// Package expr parses the strings of an inventory: ${references}, $[ queries ] and their escapes.
package expr

import (
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
)

// Syntax holds the characters that reclass-config.yml can change. None may be empty.
type Syntax struct {
	Delimiter, Escape     string
	RefOpen, RefClose     string
	QueryOpen, QueryClose string
}

// DefaultSyntax returns the syntax of an inventory that changes nothing.
func DefaultSyntax() Syntax {
	return Syntax{Delimiter: ":", Escape: `\`, RefOpen: "${", RefClose: "}", QueryOpen: "$[", QueryClose: "]"}
}

// A Template is a parsed string. Two text parts never follow each other.
type Template []Part

// A Part is a reference, a query, or else text.
type Part struct {
	Text      string
	Reference *Reference
	Query     *Query
	Start     int // of a reference or query, in bytes
}

// IsText reports whether the part stands for itself.
func (p Part) IsText() bool { return p.Reference == nil && p.Query == nil }

// An Error is a malformed reference or query.
type Error struct {
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// Mentions reports whether text needs parsing. Any other text is literal, backslashes included.
func (s *Syntax) Mentions(text string) bool {
	return strings.Contains(text, s.RefOpen) || strings.Contains(text, s.QueryOpen)
}

// Parse splits text into its parts.
func (s *Syntax) Parse(text string) (Template, *Error) {
	p := parser{Syntax: s, rest: text, length: len(text)}
	return p.parts(0, s.RefOpen, s.QueryOpen)
}

// escapeHint says how to keep text that starts with opener from being expanded.
func (s *Syntax) escapeHint(opener string) string {
	return fmt.Sprintf("to keep %s as text, write %s%s", opener, s.Escape, opener)
}

type parser struct {
	*Syntax
	rest   string
	length int // of the whole text
}

// parts reads up to the end of the text or, inside a reference, up to its closing mark.
// The two marks are those that mean something here, and so can be escaped.
func (p *parser) parts(depth int, marks ...string) (Template, *Error) {
	var parts Template
	var text strings.Builder
	for p.rest != "" && (depth == 0 || !p.at(p.RefClose)) {
		part := Part{Start: p.length - len(p.rest)}
		var err *Error
		switch {
		case p.at(p.RefOpen):
			part.Reference, err = p.reference(depth + 1)
		case depth == 0 && p.at(p.QueryOpen):
			part.Query, err = p.query()
		default:
			text.WriteString(p.text(marks))
			continue
		}
		if err != nil {
			return nil, err
		}
		parts = append(flush(parts, &text), part)
	}
	return flush(parts, &text), nil
}

func flush(parts Template, text *strings.Builder) Template {
	if text.Len() > 0 {
		parts = append(parts, Part{Text: text.String()})
		text.Reset()
	}
	return parts
}

func (p *parser) at(mark string) bool { return strings.HasPrefix(p.rest, mark) }

// text reads one escape, or else all that comes before the next mark and its escapes.
func (p *parser) text(marks []string) string {
	if once, ok := strings.CutPrefix(p.rest, p.Escape); ok {
		if twice, ok := strings.CutPrefix(once, p.Escape); ok && leadingMark(twice, p.RefOpen, p.RefClose, p.QueryOpen, p.QueryClose) != "" {
			p.rest = twice
			return p.Escape
		}
		if mark := leadingMark(once, marks...); mark != "" {
			p.rest = once[len(mark):]
			return mark
		}
	}
	end := 1
	for end < len(p.rest) && !p.endsText(p.rest[end:], marks) {
		end++
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return text
}

func (p *parser) endsText(rest string, marks []string) bool {
	if first := rest[0]; first != p.Escape[0] && first != marks[0][0] && first != marks[1][0] {
		return false
	}
	return leadingMark(strings.TrimPrefix(strings.TrimPrefix(rest, p.Escape), p.Escape), marks...) != ""
}

func leadingMark(text string, marks ...string) string {
	for _, mark := range marks {
		if strings.HasPrefix(text, mark) {
			return mark
		}
	}
	return ""
}

func (p *parser) reference(depth int) (*Reference, *Error) {
	if depth > model.MaxChain {
		return nil, &Error{Message: fmt.Sprintf("references nest past the limit of %d levels", model.MaxChain)}
	}
	start := p.rest
	p.rest = p.rest[len(p.RefOpen):]
	parts, err := p.parts(depth, p.RefOpen, p.RefClose)
	switch {
	case err != nil:
		return nil, err
	case p.rest == "":
		return nil, p.unclosed("reference", start, p.RefOpen, p.RefClose)
	case len(parts) == 0:
		return nil, &Error{"the reference " + p.RefOpen + p.RefClose + " is empty", "name a parameter in it; " + p.escapeHint(p.RefOpen)}
	}
	p.rest = p.rest[len(p.RefClose):]
	return p.newReference(start[:len(start)-len(p.rest)], parts), nil
}

func (p *parser) query() (*Query, *Error) {
	start := p.rest
	body, rest, closed := strings.Cut(p.rest[len(p.QueryOpen):], p.QueryClose)
	if !closed {
		return nil, p.unclosed("query", start, p.QueryOpen, p.QueryClose)
	}
	p.rest = rest
	return p.parseQuery(start[:len(start)-len(rest)], body)
}

func (p *parser) unclosed(what, written, opener, closer string) *Error {
	return &Error{fmt.Sprintf("the %s %s has no closing %s", what, schema.Excerpt(written), closer), "close it; " + p.escapeHint(opener)}
}

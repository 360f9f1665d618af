package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Part is a piece of a replacement: text, or a group.
type Part struct {
	text  string
	group int // -1 for text
}

// Expand returns the part's text for a match. A group that did not match is empty.
func (p Part) Expand(m Match) string {
	if p.group < 0 {
		return p.text
	}
	text, _ := m.Group(p.group)
	return text
}

// Replacement parses the second argument of re.sub.
func (p *Pattern) Replacement(template string) ([]Part, error) {
	var parts []Part
	for {
		before, after, found := strings.Cut(template, `\`)
		if parts = append(parts, Part{before, -1}); !found {
			return parts, nil
		}
		part, rest, err := p.escapedPart(after)
		if err != nil {
			return nil, fmt.Errorf("cannot use the replacement: %w", err)
		}
		parts, template = append(parts, part), rest
	}
}

func (p *Pattern) escapedPart(s string) (part Part, rest string, err error) {
	if s == "" {
		return part, "", errLoneBackslash
	}
	if r, rest, ok := cutOctal(s, false); ok {
		return Part{string(r), -1}, rest, nil
	}
	var name string
	switch simple := strings.IndexByte(`abfnrtv\`, s[0]); {
	case simple >= 0:
		return Part{"\a\b\f\n\r\t\v\\"[simple : simple+1], -1}, s[1:], nil
	case isDigit(s[0]):
		name, rest = cutRun(s, digits, 2)
	case strings.HasPrefix(s, "g<") && strings.Contains(s, ">"):
		name, rest, _ = strings.Cut(s[2:], ">")
	case isLetter(s[0]):
		return part, "", badEscape(s[0])
	default:
		return Part{`\`, -1}, s, nil
	}
	part.group, err = p.Group(name)
	return part, rest, err
}

const digits = "0123456789"

var errLoneBackslash = errors.New("it ends with a backslash")

func badEscape(c byte) error { return fmt.Errorf(`bad escape \%c`, c) }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// cutRun takes up to most bytes of a set from the start of s.
func cutRun(s, set string, most int) (run, rest string) {
	n := min(most, len(s)-len(strings.TrimLeft(s, set)))
	return s[:n], s[n:]
}

// cutOctal reads an octal escape. Where digits may also be a group, it starts with 0 or has three of them.
func cutOctal(s string, inClass bool) (r rune, rest string, ok bool) {
	run, rest := cutRun(s, digits[:8], 3)
	code, err := strconv.ParseUint(run, 8, 8)
	return rune(code), rest, err == nil && (inClass || run[0] == '0' || len(run) == 3)
}

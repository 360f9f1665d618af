// Package place puts values into text that has a syntax, so that each is one string there and changes no structure.
// YAML and JSON files have codec.Template, which parses them. Here a lexer finds what kind of place each hole is in.
package place

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc/once"
)

// An UnsafeError says that a hole's text cannot stand where the hole is.
type UnsafeError struct {
	Text  string // the value, by which the caller knows its ref; no message may show it
	Where string // such as "between backticks"
	Hint  string
}

func (e *UnsafeError) Error() string { return "a value has characters that are special " + e.Where }

// A Syntax returns the holes of text with their text escaped for where they stand. Verbatim ones are left alone.
type Syntax func(text string, holes []codec.Hole) ([]codec.Hole, error)

// A region is a stretch of text in which one rule holds.
type region struct {
	start, end int
	rule       *rule
	delimiter  string // of a here-document
}

// A rule says how a value is written in one kind of place.
type rule struct {
	where, hint string
	literal     bool // the text here is passed on as it is, so it may be JSON
	write       func(value string, at spot) (string, bool)
}

// A spot is the text around a hole.
type spot struct {
	before, after  string // within its region
	earlier, later string // all of it
	delimiter      string
}

// filler stands for the bytes of a hole while text is lexed. It is harmless in a word, a string and a number.
const filler = "1"

func skeletonOf(text string, holes []codec.Hole) string {
	filled := slices.Clone(holes)
	for i, h := range filled {
		filled[i].Text = strings.Repeat(filler, h.End-h.Start)
	}
	return codec.FillVerbatim(text, filled)
}

// A lexer splits a skeleton into regions, in order and without gaps.
type lexer struct {
	text    string
	at      int
	regions []region
}

// mark moves to end, and puts what it passes under that rule.
func (l *lexer) mark(r *rule, end int) {
	end = min(end, len(l.text))
	if last := len(l.regions) - 1; last >= 0 && l.regions[last].rule == r {
		l.regions[last].end = end
	} else {
		l.regions = append(l.regions, region{start: l.at, end: end, rule: r})
	}
	l.at = end
}

// skip moves over a delimiter, which also parts the regions on its two sides.
func (l *lexer) skip(length int) { l.mark(nil, l.at+length) }

func (l *lexer) more() bool { return l.at < len(l.text) }

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.text[l.at:], prefix) }

// upTo returns the offset of the next closer, or the end of the text.
func (l *lexer) upTo(closer string) int {
	if i := strings.Index(l.text[l.at:], closer); i >= 0 {
		return l.at + i
	}
	return len(l.text)
}

// enclosed moves over a string in which nothing nests. With escapes, a backslash hides the next character.
func (l *lexer) enclosed(r *rule, opener, closer string, escapes bool) {
	for l.skip(len(opener)); l.more() && !l.has(closer); {
		if escapes && l.has(`\`) {
			l.mark(r, l.at+1)
		}
		l.mark(r, l.at+1)
	}
	l.skip(len(closer))
}

// hereDocument calls body with a lexer's text cut at the line that holds the delimiter, and then moves past that line.
func (l *lexer) hereDocument(delimiter, padding string, body func()) {
	whole, end, first := l.text, l.at, len(l.regions)
	for line := range strings.Lines(whole[l.at:]) {
		if strings.TrimLeft(strings.TrimRight(line, "\r\n"), padding) == delimiter {
			break
		}
		end += len(line)
	}
	l.text = whole[:end]
	body()
	l.text = whole
	for i := first; i < len(l.regions); i++ {
		l.regions[i].delimiter = delimiter
	}
	l.skip(l.upTo("\n") + 1 - l.at)
}

// by returns the Syntax whose regions lex finds.
func by(lex func(*lexer)) Syntax {
	return func(text string, holes []codec.Hole) ([]codec.Hole, error) {
		l := lexer{text: skeletonOf(text, holes)}
		lex(&l)
		placed := slices.Clone(holes)
		for _, r := range l.regions {
			if err := r.fill(l.text, within(placed, r.start, r.end)); err != nil {
				return nil, err
			}
		}
		return placed, nil
	}
}

// within returns the part of holes that starts in a range.
func within(holes []codec.Hole, start, end int) []codec.Hole {
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(holes, offset, func(h codec.Hole, offset int) int { return h.Start - offset })
		return i
	}
	return holes[from(start):from(end)]
}

func (r region) fill(skeleton string, holes []codec.Hole) error {
	values := slices.Clone(holes)
	if r.rule == nil {
		r.rule = unknown
	}
	if r.rule.literal && len(holes) > 0 {
		escapeInJSON(skeleton[:r.end], r.start, holes)
	}
	for i, h := range holes {
		if h.Verbatim {
			continue
		}
		at := spot{skeleton[r.start:h.Start], skeleton[min(h.End, r.end):r.end], skeleton[:h.Start], skeleton[h.End:], r.delimiter}
		text, ok := r.rule.write(h.Text, at)
		if !ok || at.endsDocument(text) {
			return &UnsafeError{values[i].Text, r.rule.where, r.rule.hint}
		}
		holes[i].Text = text
	}
	return nil
}

// endsDocument reports whether text makes a line that closes the here-document.
func (at spot) endsDocument(text string) bool {
	if at.delimiter == "" {
		return false
	}
	rest, _, _ := strings.Cut(at.after, "\n")
	for line := range strings.Lines(at.before[strings.LastIndexByte(at.before, '\n')+1:] + text + rest) {
		if strings.TrimSpace(line) == at.delimiter {
			return true
		}
	}
	return false
}

var (
	word    = once.Regexp(`^[\pL\pN_@%+=:,./-]*$`)
	name    = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	literal = regexp.MustCompile(`^(true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?)$`)
	// No YAML or JSON reader finds structure in this, wherever it stands.
	harmless = once.Regexp(`^([\pL\pN_/+=.~$^(]([\pL\pN_/+=.~$^()@%;&*!<>| -]|:+[^:\s\pC,\[\]{}'"\\])*)?$`)
)

// IsHarmless reports whether text is the same text wherever it is written in YAML or JSON, with or without quotes.
func IsHarmless(text string) bool {
	return harmless().MatchString(text) && !strings.HasSuffix(text, " ")
}

// Unparsed is the Syntax of a YAML or JSON file that does not parse.
func Unparsed(_ string, holes []codec.Hole) ([]codec.Hole, error) {
	for _, h := range holes {
		if !h.Verbatim && !IsHarmless(h.Text) {
			return nil, &UnsafeError{h.Text, "in a file that is named as YAML or JSON and does not parse", "mend its syntax, or give it another extension"}
		}
	}
	return holes, nil
}

const quoteIt = "put the tag in double quotes"

var (
	unknown = &rule{where: "at that place", hint: quoteIt, write: func(value string, _ spot) (string, bool) {
		return value, word().MatchString(value)
	}}
	comment = &rule{where: "in a comment", hint: "take the tag out of the comment", write: func(value string, _ spot) (string, bool) {
		return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(value), true
	}}
)

// bare returns the rule for a language's code, where a value is a number, a boolean, part of a name, or gets quotes.
func bare(quoted func(string) string) *rule {
	return &rule{where: "outside quotes", hint: quoteIt, write: func(value string, at spot) (string, bool) {
		const gaps = " \t\r\n=,[]{}()#?:"
		if strings.Trim(at.before[max(len(at.before)-1, 0):]+at.after[:min(len(at.after), 1)], gaps) != "" {
			return value, name.MatchString(value)
		}
		if literal.MatchString(value) {
			return value, true
		}
		return `"` + quoted(value) + `"`, true
	}}
}

func hasControl(value, allowed string) bool {
	return strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune(allowed, r) })
}

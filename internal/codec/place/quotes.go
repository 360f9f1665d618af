package place

import (
	"regexp"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc/once"
)

// Quotes close on their line, unless they open a setting's value. An apostrophe opens none.
var (
	doubleQuoted = once.Regexp(`[:=-] ?"(?:[^"\\]|\\(?s:.))*"|"(?:[^"\\\n]|\\.)*"`)
	singleQuoted = once.Regexp(`[:=-] ?'(?:[^']|'')*'|(?:\B|-\w)'(?:[^'\n]|'')*'`)
)

// Unknown is Field, but refuses a value that is special in the quotes around it, where their escapes are not known.
// Whatever wrote those quotes saw only the tag, and so had nothing to escape.
func Unknown(text string, holes []codec.Hole) ([]codec.Hole, error) {
	placed, _ := Field(text, holes) // it refuses nothing
	skeleton := skeletonOf(text, holes)
	afterDouble, afterSingle := afterQuotes(doubleQuoted, skeleton), afterQuotes(singleQuoted, skeleton)
	for i, h := range holes {
		if h.Verbatim {
			continue
		}
		unsafe := false
		if breaks := hasControl(h.Text, "\t"); placed[i].Text == h.Text && (breaks || strings.ContainsAny(h.Text, `"\`)) {
			after, inside := afterDouble(h)
			piped := strings.IndexAny(strings.TrimLeft(after, " "), "|>") == 0 // a shell's quotes hold line breaks
			unsafe = inside && (!piped || strings.ContainsAny(h.Text, `"\`))
		}
		if !unsafe && strings.Contains(h.Text, "'") {
			_, unsafe = afterSingle(h)
		}
		if unsafe {
			return nil, &UnsafeError{h.Text, "between quotes, in text whose syntax purser does not know",
				"end the entry's name in its syntax, such as .toml or .sh; or use compile --reveal, so that a chart escapes the value itself; " +
					"or choose a value without quotes, backslashes and line breaks"}
		}
	}
	return placed, nil
}

// afterQuotes returns a function that gives what follows the quoted string that holds h, if one does.
func afterQuotes(quoted func() *regexp.Regexp, skeleton string) func(h codec.Hole) (after string, inside bool) {
	matches := sync.OnceValue(func() [][]int { return quoted().FindAllStringIndex(skeleton, -1) })
	return func(h codec.Hole) (string, bool) {
		for _, match := range matches() {
			if match[0] < h.Start && h.Start < match[1] {
				return skeleton[match[1]:], true
			}
		}
		return "", false
	}
}

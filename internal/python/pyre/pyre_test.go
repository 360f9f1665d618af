package pyre_test

import (
	"testing"

	"github.com/purser-dev/purser/internal/python/pyre"
)

// FuzzPattern requires that a pattern is refused, or gives matches in order within the text.
// What it matches is compared with Python in ../testdata/snippets/regex.txt.
func FuzzPattern(f *testing.F) {
	for _, seed := range []string{`(?P<n>a)(b)?(?P=n)\1`, `[^\W\d_-]{,2}?|\b\Z`, `(?xi) (<)? (?(1)>|\x41) # c`, `[]\101-\u00e9]`} {
		f.Add(seed, `\g<0>\1\n\012`)
	}
	f.Fuzz(func(t *testing.T, expression, replacement string) {
		pattern, err := new(pyre.Cache).Compile(expression, pyre.Flags{})
		if err != nil {
			return
		}
		parts, _ := pattern.Replacement(replacement)
		text, done := []rune("aba <é>\n"), 0
		for match, err := range pattern.Matches(t.Context(), text) {
			if err != nil {
				return
			}
			if whole, _ := match.Group(0); match.Start < done || whole != string(text[match.Start:match.End]) {
				t.Fatalf("the match %q at %d follows one that ends at %d", whole, match.Start, done)
			}
			for _, part := range parts {
				part.Expand(match)
			}
			done = match.End
		}
	})
}

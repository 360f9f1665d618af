package fnmatch

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "", true}, {"a*c", "a.b/c", true}, {"**", "ab", true}, {"a*b*c", "abxbc", true}, {"a*b", "abc", false},
		{"?", "é", true}, {"?", "", false}, {"[a-c]", "b", true}, {"[!a]", "a", false}, {"[!a]", "b", true}, {"[^a]", "^", true},
		{"[]]", "]", true}, {"[!]]", "x", true}, {"[a-]", "-", true}, {"[", "[", true}, {"[!]", "[!]", true}, {"[[]x", "[x", true},
		{`a\*`, `a\b`, true}, {"A", "a", false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}

// FuzzMatch compares with path.Match where the two languages agree.
func FuzzMatch(f *testing.F) {
	f.Add("a*b?c*", "axxbycz")
	f.Add("[!a-", "x")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := Match(pattern, name)
		if strings.ContainsAny(pattern+name, `[\/`) || utf8.RuneCountInString(name) != len(name) || !utf8.ValidString(pattern+" "+name) {
			return
		}
		if want, _ := path.Match(pattern, name); got != want {
			t.Errorf("Match(%q, %q) = %t", pattern, name, got)
		}
	})
}

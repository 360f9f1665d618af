// Package fnmatch matches names as Python's fnmatch does. Unlike in path.Match, a set
// is negated with !, a backslash is an ordinary character, and no pattern is malformed.
package fnmatch

import (
	"slices"
	"strings"
)

// IsPattern reports whether text has a wildcard.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

// Match reports whether all of name matches pattern. A * matches any characters, slashes and dots too.
func Match(pattern, name string) bool {
	pat, text := []rune(pattern), []rune(name)
	p, t := 0, 0
	afterStar, starEnd := -1, 0
	for t < len(text) {
		if p < len(pat) && pat[p] == '*' {
			p++
			afterStar, starEnd = p, t
		} else if width := matchOne(pat[p:], text[t]); width > 0 {
			p += width
			t++
		} else if afterStar >= 0 {
			starEnd++
			p, t = afterStar, starEnd
		} else {
			return false
		}
	}
	return strings.Trim(string(pat[p:]), "*") == ""
}

// matchOne returns the width of the first element of pat if it matches r, or else 0.
func matchOne(pat []rune, r rune) int {
	if len(pat) == 0 {
		return 0
	}
	if set, negated, width := cutSet(pat); width > 0 {
		if inSet(set, r) == negated {
			return 0
		}
		return width
	}
	if pat[0] == '?' || pat[0] == r {
		return 1
	}
	return 0
}

func cutSet(pat []rune) (set []rune, negated bool, width int) {
	if pat[0] != '[' || len(pat) < 3 {
		return nil, false, 0
	}
	first := 1
	if pat[first] == '!' {
		first++
	}
	// A ] that comes first is a member.
	last := slices.Index(pat[first+1:], ']')
	if last < 0 {
		return nil, false, 0
	}
	end := first + 1 + last
	return pat[first:end], first == 2, end + 1
}

func inSet(set []rune, r rune) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high = set[i+2]
			i += 2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}

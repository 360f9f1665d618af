// Package suggest finds the name that a user probably meant, and lists names in messages.
package suggest

import (
	"fmt"
	"strings"
)

// Longer names are not typed by hand, and comparing them is quadratic.
const longestName = 200

// Hint returns `did you mean "NAME"?`, or "" if no candidate is close to typed.
func Hint(typed string, candidates []string) string {
	if name, ok := Nearest(typed, candidates); ok {
		return Meant(name)
	}
	return ""
}

// Meant returns `did you mean "NAME"?`.
func Meant(name string) string { return fmt.Sprintf("did you mean %q?", name) }

// List joins the first few names, and counts the others.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Typo is Nearest for a caller that makes an error of it: a name more than two edits away may be meant as it is.
func Typo(typed string, candidates []string) (name string, ok bool) {
	name, ok = Nearest(typed, candidates)
	return name, ok && distance([]rune(strings.ToLower(typed)), []rune(strings.ToLower(name))) <= 2
}

// Nearest returns the candidate that the fewest edits turn typed into, if those are few for its length.
func Nearest(typed string, candidates []string) (name string, ok bool) {
	want := []rune(strings.ToLower(typed))
	if len(want) > longestName {
		return "", false
	}
	best := max(1, len(want)/3)
	for _, candidate := range candidates {
		have := []rune(strings.ToLower(candidate))
		if candidate == typed || max(len(have)-len(want), len(want)-len(have)) > best {
			continue
		}
		if d := distance(want, have); d < best || d == best && (!ok || candidate < name) {
			name, best, ok = candidate, d, true
		}
	}
	return name, ok
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(previous[j]+1, row[j-1]+1, replace)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}

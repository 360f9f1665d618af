package lint

import (
	"strings"

	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/pkg/value"
)

// patterns are lines in the syntax of .gitignore.
type patterns []pattern

type pattern struct {
	segments []string
	negated  bool
}

// lines reads a setting that is a list of strings, or one string with a line for each.
func lines(v value.Value) (all []string) {
	for _, item := range v.Items() {
		all = append(all, lines(item)...)
	}
	for line := range strings.Lines(v.Text()) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			all = append(all, line)
		}
	}
	return all
}

func parsePatterns(v value.Value) (all patterns) {
	for _, line := range lines(v) {
		line, negated := strings.CutPrefix(line, "!")
		if !strings.Contains(strings.TrimSuffix(line, "/"), "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/") {
			line += "*"
		}
		all = append(all, pattern{strings.Split(strings.TrimPrefix(line, "/"), "/"), negated})
	}
	return all
}

// match reports whether the last pattern that fits path, or a folder above it, is not negated.
func (all patterns) match(path string) (matched bool) {
	for _, p := range all {
		if matchStart(p.segments, strings.Split(path, "/")) {
			matched = !p.negated
		}
	}
	return matched
}

func matchStart(segments, names []string) bool {
	switch {
	case len(segments) == 0 || len(names) == 0:
		return len(segments) == 0
	case segments[0] == "**":
		return matchStart(segments[1:], names) || matchStart(segments, names[1:])
	}
	return fnmatch.Match(segments[0], names[0]) && matchStart(segments[1:], names[1:])
}

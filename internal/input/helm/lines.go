package helm

import (
	"regexp"
	"strings"
)

// putMarkersBack returns the actual text, with the marked text's line wherever the chart printed a value as it is.
// On other lines it has escaped the value or computed with it, and the result stands.
func putMarkersBack(marked, actual string, slots []*slot) string {
	fill := replacer(slots, (*slot).marked, (*slot).given)
	// With a line break at each end, a search for whole lines needs no special case.
	expected, actual := "\n"+fill.Replace(marked)+"\n", "\n"+actual+"\n"
	var result strings.Builder
	at, copied := 0, 1 // the line break before the line in expected; how far actual is in result
	for line := range strings.SplitSeq(marked, "\n") {
		printed := fill.Replace(line)
		if printed != line && !wantsType(line, slots) {
			if start, end := counterpart(expected, actual, at, printed); start >= copied {
				result.WriteString(actual[copied:start] + line)
				copied = end
			}
		}
		at += len(printed) + 1
	}
	return result.String() + actual[copied:len(actual)-1]
}

// counterpart returns where actual has the line that follows offset at in expected, or -1.
func counterpart(expected, actual string, at int, line string) (start, end int) {
	end = at + 1 + len(line)
	if start = sameOccurrence(expected, actual, at, expected[at:end+1]); start >= 0 {
		return start + 1, start + 1 + len(line)
	}
	// Helm trims the end of each document.
	if rest, next := expected[end:], strings.TrimLeft(expected[end:], "\n"); next == "" || strings.HasPrefix(next, "---") {
		trimmed := strings.TrimRight(line, " \t\r\n")
		if start = sameOccurrence(expected[:at+1]+trimmed+rest, actual, at, "\n"+trimmed+"\n"); start >= 0 {
			return start + 1, start + 1 + len(trimmed)
		}
	}
	return -1, -1
}

// sameOccurrence finds in actual the part that expected has at that offset. If they do not have it equally often, more of what is above it must fit.
func sameOccurrence(expected, actual string, at int, part string) int {
	const mostLines = 8
	for from, lines := at, 0; lines <= mostLines; lines++ {
		context := expected[from:at] + part
		ours, theirs := offsets(expected, context), offsets(actual, context)
		for i := 0; len(ours) == len(theirs) && i < len(ours); i++ {
			if ours[i] == from {
				return theirs[i] + at - from
			}
		}
		if len(theirs) == 0 || from == 0 {
			break
		}
		from = strings.LastIndexByte(expected[:from], '\n')
	}
	return -1
}

// offsets returns every offset of part, also of occurrences that overlap.
func offsets(text, part string) (all []int) {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], part)
		if i < 0 {
			return all
		}
		at += i
		all = append(all, at)
	}
}

var (
	wholeValue = regexp.MustCompile(`^[\s-]*(?:([\w./-]+): +)?(\w+)\s*$`)
	number     = regexp.MustCompile(`^(true|false|0|-?[1-9][0-9]{0,17})$`)
	// The fields of Kubernetes that take no string, as far as their names show it.
	typedField = regexp.MustCompile(`(?i)(replicas|port|seconds|threshold|limit|utilization|percentage|available|surge|weight|priority|parallelism|` +
		`completions|runAs(User|Group|NonRoot)|fsGroup|defaultMode|enabled|suspend|paused|privileged|hostNetwork|readOnly)$`)
)

// wantsType reports whether a line such as replicas: MARKER gets a number or boolean, and asks for one.
func wantsType(line string, slots []*slot) bool {
	match := wholeValue.FindStringSubmatch(line)
	for _, s := range slots {
		if match != nil && match[2] == s.marker {
			return number.MatchString(s.Text) && (s.typed || typedField.MatchString(match[1]))
		}
	}
	return false
}

package helm

import (
	"regexp"
	"strings"
)

// putMarkersBack returns the actual text, with the marked text's line wherever the chart printed a value as it is.
// Elsewhere it has escaped the value or computed with it, and the result stands.
func putMarkersBack(marked, actual string, slots []*slot) string {
	fill := replacer(slots, (*slot).marked, (*slot).given)
	// With a line break at each end, a search for whole lines needs no special case.
	t := texts{expected: "\n" + fill.Replace(marked) + "\n", actual: "\n" + actual + "\n", copied: 1}
	at := 1
	for line := range strings.SplitSeq(marked, "\n") {
		printed := fill.Replace(line)
		if printed != line && !t.putBack(t.expected, at, printed, line) && !t.putBackLast(at, printed, line) {
			// Inside brackets, the chart may print one value and compute with another.
			for _, part := range flowItem.FindAllStringIndex(line, -1) {
				if item := line[part[0]:part[1]]; fill.Replace(item) != item {
					t.putBack(t.expected, at+len(fill.Replace(line[:part[0]])), fill.Replace(item), item)
				}
			}
		}
		at += len(printed) + 1
	}
	return t.result.String() + t.actual[t.copied:len(t.actual)-1]
}

var flowItem = regexp.MustCompile(`[^{}\[\],]+`)

// texts are what a chart would give if it printed every value as it is, and what it gave.
type texts struct {
	expected, actual string
	result           strings.Builder
	copied           int // how much of actual is in result
}

// putBack replaces by marked what expected has printed at that offset, if actual has it too, between the same characters.
func (t *texts) putBack(expected string, at int, printed, marked string) bool {
	start := 1 + sameOccurrence(expected, t.actual, at-1, expected[at-1:at+len(printed)+1])
	if start < t.copied {
		return false
	}
	t.result.WriteString(t.actual[t.copied:start] + marked)
	t.copied = start + len(printed)
	return true
}

// putBackLast is putBack for the last line of a document, which helm trims.
func (t *texts) putBackLast(at int, printed, marked string) bool {
	rest, trimmed := t.expected[at+len(printed):], strings.TrimRight(printed, " \t\r\n")
	next := strings.TrimLeft(rest, "\n")
	return trimmed != printed && (next == "" || strings.HasPrefix(next, "---")) && t.putBack(t.expected[:at]+trimmed+rest, at, trimmed, marked)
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

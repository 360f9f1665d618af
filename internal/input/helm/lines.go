package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
)

// putMarkersBack returns the actual text, with a marker wherever the chart printed a value as it is.
// Elsewhere it has escaped the value or computed with it, and the result stands.
func putMarkersBack(marked, actual string, slots []*slot) string {
	return codec.FillVerbatim(actual, findPrinted(nil, marked, actual, slots))
}

// findPrinted adds to found, which is in order, each value in actual whose line the marked text has with its marker.
func findPrinted(found []codec.Hole, marked, actual string, slots []*slot) []codec.Hole {
	fill := replacer(slots, (*slot).mark, (*slot).given)
	// With a line break at each end, a search for whole lines needs no special case.
	t := texts{expected: "\n" + fill.Replace(marked) + "\n", actual: "\n" + actual + "\n", slots: slots, found: found}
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
	return t.found
}

var flowItem = regexp.MustCompile(`[^{}\[\],]+`)

// texts are what a chart would give if it printed every value as it is, and what it gave.
type texts struct {
	expected, actual string
	slots            []*slot
	found            []codec.Hole // by their offsets without the first line break
}

// putBack notes the markers of what expected has printed at that offset, if actual has it too, between the same characters.
func (t *texts) putBack(expected string, at int, printed, marked string) bool {
	start := sameOccurrence(expected, t.actual, at-1, expected[at-1:at+len(printed)+1])
	if start < 0 {
		return false
	}
	for end := start + len(printed); marked != ""; {
		i := slices.IndexFunc(t.slots, func(s *slot) bool { return strings.HasPrefix(marked, s.marker) })
		if i < 0 {
			start, marked = start+1, marked[1:]
			continue
		}
		s := t.slots[i]
		next := start + len(s.given())
		trimmed := strings.Repeat(" ", max(start-end, 0)) // by helm, before an empty value
		t.found, _ = withHole(t.found, codec.Hole{Start: min(start, end), End: min(next, end), Text: trimmed + s.marker})
		start, marked = next, marked[len(s.marker):]
	}
	return true
}

// withHole returns holes with h in its place, unless another is there.
func withHole(holes []codec.Hole, h codec.Hole) (_ []codec.Hole, added bool) {
	if slices.ContainsFunc(holes, func(other codec.Hole) bool { return other == h || other.Start < h.End && h.Start < other.End }) {
		return holes, false
	}
	i, _ := slices.BinarySearchFunc(holes, h, func(other, h codec.Hole) int { return cmp.Or(other.Start-h.Start, other.End-h.End, -1) })
	return slices.Insert(slices.Clip(holes), i, h), true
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

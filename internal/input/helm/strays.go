package helm

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// strays returns where a file has the text of a value, and no model shows whether that is the value or the chart's own.
func (f *survey) strays(p printout, s *slot) []codec.Hole {
	free := slices.DeleteFunc(s.occurrences(p.text), func(h codec.Hole) bool {
		_, added := withHole(p.printed, h)
		return !added
	})
	unexplained := countLines(p.text, free)
	for _, m := range f.models {
		if i := slices.Index(m.slots, s); i >= 0 && len(free) > 0 {
			text, _ := m.text(p.name)
			text = replacer(slices.Concat(m.slots[:i], m.slots[i+1:]), (*slot).mark, (*slot).given).Replace(text)
			for lines, own := range countLines(text, s.occurrences(text)) {
				if own >= unexplained[lines] {
					delete(unexplained, lines)
				}
			}
		}
	}
	return slices.DeleteFunc(free, func(h codec.Hole) bool { return unexplained[linesOf(p.text, h)] == 0 })
}

// core is the value without the white space at its ends, which helm or the chart may trim.
func (s *slot) core() string { return strings.TrimSpace(s.Text) }

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// occurrences returns where text has the value, other than in a longer word. One that is only signs must be a whole scalar.
func (s *slot) occurrences(text string) (holes []codec.Hole) {
	part, text := s.core(), "\n"+text+"\n"
	if !strings.ContainsFunc(part, isAlphanumeric) {
		for _, at := range slices.Concat(offsets(text, ": "+part+"\n"), offsets(text, "- "+part+"\n")) {
			holes = append(holes, codec.Hole{Start: at + 1, End: at + 1 + len(part), Text: s.marker})
		}
		return holes
	}
	joins := func(at int) bool { return isAlphanumeric(rune(text[at-1])) && isAlphanumeric(rune(text[at])) }
	for _, at := range offsets(text, part) {
		if strings.Contains(part, "\n") || !joins(at) && !joins(at+len(part)) {
			holes = append(holes, codec.Hole{Start: at - 1, End: at - 1 + len(part), Text: s.marker})
		}
	}
	return holes
}

func linesOf(text string, h codec.Hole) string {
	rest, _, _ := strings.Cut(text[h.End:], "\n")
	return text[strings.LastIndexByte(text[:h.Start], '\n')+1:h.End] + rest
}

func countLines(text string, holes []codec.Hole) map[string]int {
	counts := map[string]int{}
	for _, h := range holes {
		counts[linesOf(text, h)]++
	}
	return counts
}

// settle returns a file with its markers. A stray is left where a value decides about the line that prints it.
// If YAML would misread it, it is taken for the value where only its type is at stake, and is otherwise refused.
func (f *survey) settle(p printout) (string, error) {
	for _, s := range f.slotsWith((*slot).isFragile) {
		// A chart has too many numbers and booleans of its own, and may have trimmed the value.
		if s.Text == "" || numberOrBoolean.MatchString(s.Text) || s.core() != s.Text && place.IsHarmless(s.core()) {
			continue
		}
		for _, h := range f.strays(p, s) {
			at, found := f.locate(p, s, h)
			switch {
			case !found || at.isWhole(s) || at.isConverted():
			case !s.isAwkward() && typedField.MatchString(at.path):
			case !s.isAwkward() || s.core() == s.Text && strings.Contains(at.model.Text(), s.marker):
				p.printed, _ = withHole(p.printed, h)
			default:
				return "", diag.Newf("the chart prints %s without quotes at %s in %s, where YAML would not read it as one string", s.Name, at.path, f.shown(p.name)).
					WithHint("let the chart put the value through quote, or choose one without quotes, colons and line breaks")
			}
		}
	}
	return codec.FillVerbatim(p.text, p.printed), nil
}

// A spot is the field that a stray is in, with what the actual render and a model have there.
type spot struct {
	path          string
	actual, model value.Value
}

const strayMarker = "zqstray"

// locate reports false for a stray that stays within a comment, or that is a piece of the syntax: the file does not parse without it.
func (f *survey) locate(p printout, s *slot, h codec.Hole) (spot, bool) {
	read := func(text string) value.Value {
		documents, _ := f.documents(p.name, []byte(text))
		if len(documents) == 1 {
			return documents[0]
		}
		return value.NewList(documents...)
	}
	at := spot{actual: read(codec.FillVerbatim(p.text, p.printed))}
	for _, m := range f.models {
		if text, found := m.text(p.name); found && slices.Contains(m.slots, s) {
			at.model = read(text)
		}
	}
	h.Text = strayMarker
	holes, _ := withHole(p.printed, h)
	without := read(codec.FillVerbatim(p.text, holes))
	if at, found := at.find(without, s); found {
		return at, true
	}
	return spot{path: "a comment"}, without.Len() > 0 && strings.Contains(s.core(), "\n")
}

func (at spot) find(v value.Value, s *slot) (spot, bool) {
	item := func(list value.Value, i int) value.Value {
		if i < len(list.Items()) {
			return list.Items()[i]
		}
		return value.Value{}
	}
	for i, member := range v.Items() {
		if found, ok := (spot{fmt.Sprintf("%s[%d]", at.path, i), item(at.actual, i), item(at.model, i)}).find(member, s); ok {
			return found, true
		}
	}
	for _, e := range v.Entries() {
		key := textOfScalar(e.Key)
		if strings.Contains(key, strayMarker) {
			at.actual, at.model = keyOf(at.actual, strings.Replace(key, strayMarker, s.core(), 1)), value.Value{}
			return at, true
		}
		if found, ok := (spot{strings.TrimPrefix(at.path+"."+key, "."), at.actual.Get(key), at.model.Get(key)}).find(e.Value, s); ok {
			return found, true
		}
	}
	return at, strings.Contains(v.Text(), strayMarker)
}

func keyOf(mapping value.Value, text string) value.Value {
	for _, e := range mapping.Entries() {
		if e.Key.Text() == text {
			return e.Key
		}
	}
	return value.Value{}
}

func (at spot) isWhole(s *slot) bool {
	return at.actual.Kind() == value.String && at.actual.Style() != value.Bare && strings.Contains(at.actual.Text(), s.core())
}

// isConverted reports whether the chart asks for another type: float64 makes 0 of a marker, and fromYaml a mapping.
func (at spot) isConverted() bool {
	isNumber := at.model.Kind() == value.Int || at.model.Kind() == value.Float
	return isNumber && strings.Trim(textOfScalar(at.model), "0.") == "" || at.model.Kind() >= value.List && at.model.Kind() == at.actual.Kind()
}

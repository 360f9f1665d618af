package source

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	// A parser notices a fault at most this many lines after it, as a rule.
	suspectLines = 4
	// A file with more faults than this counts as empty.
	maxFaults = 12
)

func firstFault(outline loader.Outline) *diag.Diagnostic {
	if i := slices.IndexFunc(outline.Problems, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		return outline.Problems[i]
	}
	return nil
}

// mend blanks lines until the text loads. All else keeps its offset, so what is known of the result holds for the original.
func mend(t *Text, outline loader.Outline, outlineOf func(string) loader.Outline) (*Text, loader.Outline) {
	for range maxFaults {
		suspects := t.suspects(t.lineOf(t.At(firstFault(outline).Pos)))
		if suspects == nil {
			break
		}
		for _, span := range suspects {
			blanked := t.without(span)
			if tried := outlineOf(blanked); firstFault(tried) == nil {
				return NewText(blanked), tried
			}
		}
		t = NewText(t.without(suspects[0]))
		outline = outlineOf(t.Content)
	}
	return NewText(t.without(Span{0, len(t.Content)})), loader.Outline{}
}

// suspects returns the parts that may have caused a fault on that line, the likeliest first.
func (t *Text) suspects(index int) []Span {
	var words, lines, blocks []Span
	for ; index >= 0 && len(blocks) < suspectLines; index-- {
		line := t.line(index)
		text := strings.TrimSpace(t.Of(line))
		switch {
		case text == "" || text[0] == '#':
			continue
		case !strings.ContainsAny(text, ":,]}") && text[0] != '-': // a key that still lacks its colon
			words = append(words, line)
		default:
			lines = append(lines, line)
		}
		blocks = append(blocks, t.block(index))
	}
	if blocks == nil {
		return nil
	}
	return slices.Concat(words, lines, blocks)
}

// block returns a line with those after it that are indented further.
func (t *Text) block(index int) Span {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	span := t.line(index)
	own := indentOf(t.Of(span))
	for index++; index < len(t.lines); index++ {
		line := t.line(index)
		if indent := indentOf(t.Of(line)); indent <= own && line.Start+indent < line.End {
			break
		}
		span.End = line.End
	}
	return span
}

func (t *Text) without(s Span) string {
	blanked := []byte(t.Content)
	for i := s.Start; i < s.End; i++ {
		if blanked[i] != '\n' && blanked[i] != '\r' {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

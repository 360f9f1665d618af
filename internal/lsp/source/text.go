// Package source knows where things stand in the text of an inventory file, also while it is half typed.
package source

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/pkg/diag"
)

const byteOrderMark = "\ufeff"

// A Span is a part of a Text, in bytes.
type Span struct{ Start, End int }

// Holds reports whether the offset is in the span, or just after it.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset <= s.End && s.Start < s.End }

// A Text converts between bytes, the editor's positions in UTF-16, and purser's in characters.
type Text struct {
	Content string

	lines     []int // where each starts
	yamlLines []int // YAML also ends one at NEL, LS and PS, and does not count a byte order mark
	isASCII   bool
}

// NewText indexes the lines of content.
func NewText(content string) *Text {
	t := &Text{Content: content, lines: lineStarts(content, "\r\n"), isASCII: utf8.RuneCountInString(content) == len(content)}
	if t.yamlLines = t.lines; !t.isASCII {
		t.yamlLines = lineStarts(content, "\r\n\u0085\u2028\u2029")
		t.yamlLines[0] = len(content) - len(strings.TrimPrefix(content, byteOrderMark))
	}
	return t
}

func lineStarts(content, breaks string) []int {
	starts := []int{0}
	for at := 0; ; {
		i := strings.IndexAny(content[at:], breaks)
		if i < 0 {
			return starts
		}
		_, size := utf8.DecodeRuneInString(content[at+i:])
		if strings.HasPrefix(content[at+i:], "\r\n") {
			size = 2
		}
		at += i + size
		starts = append(starts, at)
	}
}

// Of returns the text of a span.
func (t *Text) Of(s Span) string { return t.Content[s.Start:s.End] }

func (t *Text) lineOf(offset int) int { return sort.SearchInts(t.lines, offset+1) - 1 }

// line leaves out the line break.
func (t *Text) line(index int) Span {
	line := Span{t.lines[index], len(t.Content)}
	if index+1 < len(t.lines) {
		line.End = len(strings.TrimSuffix(strings.TrimSuffix(t.Content[:t.lines[index+1]], "\n"), "\r"))
	}
	return line
}

// LineAt returns the line that holds an offset, without its break.
func (t *Text) LineAt(offset int) Span { return t.line(t.lineOf(offset)) }

// Offset returns the byte at an editor's position. One past the end of its line, or of the text, stands for that end.
func (t *Text) Offset(p protocol.Position) int {
	if int(p.Line) >= len(t.lines) {
		return len(t.Content)
	}
	line, units := t.line(int(p.Line)), 0
	for i, r := range t.Of(line) {
		if units += utf16.RuneLen(r); units > int(p.Character) {
			return line.Start + i
		}
	}
	return line.End
}

// Position is the reverse of Offset.
func (t *Text) Position(offset int) protocol.Position {
	index := t.lineOf(offset)
	units := offset - t.lines[index]
	if !t.isASCII {
		units = len(utf16.Encode([]rune(t.Content[t.lines[index]:offset])))
	}
	return protocol.Position{Line: protocol.UInteger(index), Character: protocol.UInteger(units)}
}

// Range returns a span as the editor counts.
func (t *Text) Range(s Span) protocol.Range {
	return protocol.Range{Start: t.Position(s.Start), End: t.Position(s.End)}
}

// At returns the byte at one of purser's positions, or the nearest that there is.
func (t *Text) At(pos diag.Pos) int {
	start := t.yamlLines[min(max(pos.Line, 1), len(t.yamlLines))-1]
	end, skip := t.LineAt(start).End, max(pos.Column, 1)-1
	if t.isASCII {
		return min(start+skip, end)
	}
	for i := range t.Content[start:end] {
		if skip--; skip < 0 {
			return start + i
		}
	}
	return end
}

// SpanOf returns what a diagnostic is about.
func (t *Text) SpanOf(d *diag.Diagnostic) Span {
	first := t.At(diag.Pos{Line: d.Pos.Line})
	start, end := d.Range(t.Content[first:t.LineAt(first).End])
	return Span{t.At(start), max(t.At(start), t.At(end))}
}

// Word returns where a key or a short string that starts at pos is spelled, without its quotes if it has no escapes.
func (t *Text) Word(pos diag.Pos, word string) Span {
	start := t.At(pos)
	if i := strings.Index(t.Content[start:t.LineAt(start).End], word); i >= 0 && word != "" {
		return Span{start + i, start + i + len(word)}
	}
	return t.SpanOf(&diag.Diagnostic{Pos: pos})
}

package jinja

import (
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// A wrapper breaks lines where Python's textwrap does.
type wrapper struct {
	width                   int
	breakWords, breakHyphen bool
}

func wordWrap(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "width", "break_long_words", "wrapstring", "break_on_hyphens")
	w := wrapper{py.IntOr(p[0], 79), py.Truth(py.Or(p[1], py.Bool(true))), py.Truth(py.Or(p[3], py.Bool(true)))}
	newline := "\n"
	if py.Given(p[2]) {
		newline = py.Text(p[2])
	}
	if w.width <= 0 {
		panic(py.Errorf("the width of wordwrap must be above 0"))
	}
	paragraphs := py.SplitLines(py.Text(v), false)
	for i, paragraph := range paragraphs {
		paragraphs[i] = py.Join(w.lines(w.chunks([]rune(paragraph))), newline)
	}
	return py.Str(py.Join(paragraphs, newline))
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// chunks splits text into runs of blanks and the parts of words.
func (w wrapper) chunks(text []rune) (chunks [][]rune) {
	for start, end := 0, 1; start < len(text); end++ {
		if end == len(text) || isBlank(text[end]) != isBlank(text[start]) || w.breakHyphen && breaksAtHyphen(text, start, end) {
			chunks, start = append(chunks, text[start:end]), end
		}
	}
	return chunks
}

// breaksAtHyphen reports whether the chunk from start ends before i: after the hyphen of a compound, or around a dash.
func breaksAtHyphen(text []rune, start, i int) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	letter := func(i int) bool { return py.IsWord(at(i)) && !unicode.IsDigit(at(i)) }
	dash := func(i int) bool { // two or more hyphens between words
		if !py.IsWord(at(i-1)) && !strings.ContainsRune(`!"'&.,?`, at(i-1)) {
			return false
		}
		end := i
		for at(end) == '-' {
			end++
		}
		return end-i >= 2 && py.IsWord(at(end))
	}
	if at(i-1) != '-' {
		return dash(i)
	}
	if at(i) != '-' && dash(start) {
		return true
	}
	after := letter(i) && (letter(i+1) || at(i+1) == '-' && letter(i+2))
	return i-start > 1 && after && letter(i-2) && (letter(i-3) || at(i-3) == '-' && letter(i-4))
}

func (w wrapper) lines(chunks [][]rune) (lines []string) {
	blank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(r rune) bool { return !py.IsSpace(r) })
	}
	for len(chunks) > 0 {
		if lines != nil && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line, room, chunks = append(line, chunks[0]), room-len(chunks[0]), chunks[1:]
		}
		switch {
		case len(chunks) == 0 || len(chunks[0]) <= w.width:
		case w.breakWords:
			end := w.cut(chunks[0][:room])
			line, chunks[0] = append(line, chunks[0][:end]), chunks[0][end:]
		case line == nil:
			line, chunks = chunks[:1], chunks[1:]
		}
		if last := len(line) - 1; last >= 0 && blank(line[last]) {
			line = line[:last]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cut returns how much to keep of the part of a long word that fits.
func (w wrapper) cut(fits []rune) int {
	for i, r := range slices.Backward(fits) {
		if r == '-' && w.breakHyphen && strings.Trim(string(fits[:i]), "-") != "" {
			return i + 1
		}
	}
	return len(fits)
}

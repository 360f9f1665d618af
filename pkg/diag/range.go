package diag

import (
	"strings"
	"unicode"
)

// Range returns the start and the end of what d is about. line is the text of the line at d.Pos.
// Without an End, the range is the quoted text or the word at d.Pos, or the line if no column is known.
func (d *Diagnostic) Range(line string) (start, end Pos) {
	if d.End.Line > 0 {
		return d.Pos, d.End
	}
	start, end = d.Pos, d.Pos
	text := []rune(strings.TrimRightFunc(line, unicode.IsSpace))
	if start.Column == 0 {
		start.Column, end.Column = 1, len(text)+1
	} else if start.Column <= len(text) {
		end.Column += tokenLength(text[start.Column-1:])
	}
	return start, end
}

// tokenLength is at least 1. A bracket that opens inside a word, as in ${a:b}, is followed to its end.
func tokenLength(text []rune) int {
	if quote := text[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(text); i++ {
			if text[i] == quote {
				return i + 1
			} else if text[i] == '\\' && quote == '"' {
				i++
			}
		}
		return len(text)
	}
	depth := 0
	for i, r := range text {
		endsKey := r == ':' && (i+1 == len(text) || unicode.IsSpace(text[i+1]))
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case depth > 0 && strings.ContainsRune(")]}", r):
			depth--
		case depth == 0 && (unicode.IsSpace(r) || endsKey || strings.ContainsRune(",;)]}", r)):
			return max(i, 1)
		}
	}
	return len(text)
}

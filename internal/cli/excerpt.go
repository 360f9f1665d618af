package cli

import (
	"os"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/purser-dev/purser/pkg/diag"
)

const excerptWidth = 120

// sourceLines holds the lines of the files that a report quotes.
type sourceLines map[string][]string

// excerpt returns the line at a diagnostic's position, and how far into it the column is.
func (files sourceLines) excerpt(d *diag.Diagnostic) (line string, indent int, ok bool) {
	if d.Private || d.Pos.Line == 0 {
		return "", 0, false
	}
	lines, known := files[d.Pos.File]
	if !known {
		lines = readLines(d.Pos.File)
		files[d.Pos.File] = lines
	}
	if d.Pos.Line > len(lines) {
		return "", 0, false
	}
	text := []rune(strings.Map(visible, strings.TrimRight(lines[d.Pos.Line-1], "\r")))
	indent = min(max(d.Pos.Column-1, 0), len(text))
	if len(text) > excerptWidth && indent > excerptWidth/2 {
		text = append([]rune("..."), text[indent-excerptWidth/2:]...)
		indent = len("...") + excerptWidth/2
	}
	if len(text) > excerptWidth {
		text = append(text[:excerptWidth], []rune("...")...)
	}
	return string(text), indent, len(text) > 0
}

func readLines(path string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	text, _, _ := transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
	return strings.Split(string(text), "\n")
}

// visible keeps one column for each character, so that the caret lines up.
func visible(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case unicode.IsControl(r):
		return unicode.ReplacementChar
	}
	return r
}

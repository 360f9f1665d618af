package files

import (
	"bytes"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/purser-dev/purser/pkg/diag"
)

// Text returns a file's bytes as UTF-8. A byte order mark is dropped, and obeyed if it says UTF-16.
// The result may be data itself.
func Text(data []byte) []byte {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // its decoders replace what is wrong
	return text
}

// FirstInvalid returns the line and column of the first byte of text that is not UTF-8, if there is one.
func FirstInvalid(file string, text []byte) (pos diag.Pos, found bool) {
	if utf8.Valid(text) {
		return pos, false
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			before := text[:offset]
			line := before[bytes.LastIndexByte(before, '\n')+1:]
			return diag.Pos{File: file, Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1}, true
		}
		offset += size
	}
}

// TextsIn returns a function that gives the Text of a file, from the folder dir, or "" if it cannot be read.
func TextsIn(dir string) func(path string) string {
	return func(path string) string {
		data, _ := os.ReadFile(Abs(dir, path))
		return string(Text(data))
	}
}

package codec

import (
	"encoding/base64"
	"iter"
	"strings"
	"unicode"
)

// Base64Words yields the decoded content of each word of text that is base64, and of each run of words that may be
// one value over several lines. The latter may have a few bytes too many at its end.
func Base64Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var decoded []byte
		decode := func(word string) bool {
			if len(word) < 8 || len(word)%4 != 0 {
				return true
			}
			var err error
			decoded, err = base64.StdEncoding.AppendDecode(decoded[:0], []byte(word))
			return err != nil || yield(string(decoded))
		}
		for rest := text; rest != ""; {
			var lines []string
			lines, rest = cutWrapped(strings.TrimLeftFunc(rest, isNotBase64))
			for _, line := range lines {
				if !decode(line) {
					return
				}
			}
			// Without padding, the next key looks like a last line.
			if whole := strings.Join(lines, ""); len(lines) > 1 && !decode(whole[:len(whole)&^3]) {
				return
			}
		}
	}
}

// Programs wrap base64 at 64 characters or more. Few words of ordinary text are even this long.
const shortestWrappedLine = 16

// cutWrapped returns the word that text starts with, and those that may continue it. It returns no short word.
func cutWrapped(text string) (lines []string, rest string) {
	for {
		after := strings.TrimLeftFunc(text, func(c rune) bool { return !isNotBase64(c) })
		word := text[:len(text)-len(after)]
		// The word may be the value of an assignment.
		value := word[strings.LastIndexByte(strings.TrimRight(word, "="), '=')+1:]
		if lines != nil && value != word {
			return lines, text
		}
		if lines != nil || len(value) >= 8 {
			lines = append(lines, value)
		}
		text = trimLineBreak(after)
		if len(value) < shortestWrappedLine || strings.HasSuffix(value, "=") || text == after {
			return lines, after
		}
	}
}

// trimLineBreak passes over white space, also as a quoted string writes it.
func trimLineBreak(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		escape, escapes := strings.CutPrefix(text, `\`)
		if !escapes {
			return text
		}
		if text = escape; strings.HasPrefix(text, "n") || strings.HasPrefix(text, "r") {
			text = text[1:]
		}
	}
}

func isNotBase64(c rune) bool {
	return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("+/=", c)
}

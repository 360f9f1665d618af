package codec

import (
	"encoding/base64"
	"iter"
	"strings"
	"unicode"
)

// Base64Words yields the decoded content of each word of text that is base64.
func Base64Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var decoded []byte
		for word := range strings.FieldsFuncSeq(text, isNotBase64) {
			// The word may be the value of an assignment.
			word = word[strings.LastIndexByte(strings.TrimRight(word, "="), '=')+1:]
			if len(word) < 8 || len(word)%4 != 0 {
				continue
			}
			var err error
			if decoded, err = base64.StdEncoding.AppendDecode(decoded[:0], []byte(word)); err == nil && !yield(string(decoded)) {
				return
			}
		}
	}
}

func isNotBase64(c rune) bool {
	return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("+/=", c)
}

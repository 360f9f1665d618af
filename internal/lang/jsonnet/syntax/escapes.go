package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape returns the string that a quoted literal stands for. A surrogate that the next \u escape
// does not complete becomes U+FFFD with it; see HasBrokenPair.
func Unescape(literal string) (string, error) {
	const letters, meanings = `"'\/bfnrt`, "\"'\\/\b\f\n\r\t"
	plain, rest, found := strings.Cut(literal, `\`)
	if !found {
		return literal, nil
	}
	out := make([]byte, 0, len(literal))
	for ; found; plain, rest, found = strings.Cut(rest, `\`) {
		out = append(out, plain...)
		letter, _ := utf8.DecodeRuneInString(rest)
		if i := strings.IndexRune(letters, letter); i >= 0 {
			out, rest = append(out, meanings[i]), rest[1:]
			continue
		}
		if letter != 'u' {
			return "", fmt.Errorf(`unknown escape sequence in string literal: \%c`, letter)
		}
		r, ok := codeUnit(rest, "u")
		if !ok {
			return "", errors.New(`a \u escape needs four hex digits`)
		}
		if rest = rest[len("uXXXX"):]; utf16.IsSurrogate(r) {
			low, ok := codeUnit(rest, `\u`)
			if !ok {
				return "", ErrBrokenPair
			}
			r, rest = utf16.DecodeRune(r, low), rest[len(`\uXXXX`):]
		}
		out = utf8.AppendRune(out, r)
	}
	return string(append(out, plain...)), nil
}

// ErrBrokenPair is the error for what HasBrokenPair finds.
var ErrBrokenPair = errors.New(`a \u escape is half of a surrogate pair, and the other half is missing`)

// HasBrokenPair reports whether a literal or a JSON text has the \u escape of a surrogate without its other half.
func HasBrokenPair(text string) bool {
	for {
		_, rest, _ := strings.Cut(text, `\`)
		if rest == "" {
			return false
		}
		text = rest[1:]
		if high, ok := codeUnit(rest, "u"); ok && utf16.IsSurrogate(high) {
			low, _ := codeUnit(rest[len("uXXXX"):], `\u`)
			if utf16.DecodeRune(high, low) == utf8.RuneError {
				return true
			}
			text = rest[len(`uXXXX\uXXXX`):]
		}
	}
}

// codeUnit reads four hex digits after a prefix.
func codeUnit(text, prefix string) (rune, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(digits[:4], 16, 16)
	return rune(unit), err == nil
}

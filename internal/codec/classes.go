package codec

import "github.com/purser-dev/purser/pkg/value"

// The classes of a byte.
const (
	mayEndPlain  = 1 << iota // it may end a plain scalar that is being read
	affectsStyle             // the writer must look at it to choose a style
	inWord                   // it is printable, and no space or colon
	startsWord               // it starts nothing but text or a word such as null
	inNumber                 // a number or time may hold it
)

var classes = func() (table [256]uint8) {
	for c := range table {
		if c <= ' ' || c > '~' {
			table[c] = affectsStyle
		} else if c != ':' {
			table[c] = inWord
		}
		if c|0x20 >= 'a' && c|0x20 <= 'z' || c == '/' {
			table[c] |= startsWord
		}
	}
	for _, c := range []byte(" \t\n#:,?[]{}") {
		table[c] |= mayEndPlain
	}
	for _, c := range []byte(hexDigits + signs + "._:oOxXtTZ \tiInN") {
		table[c] |= inNumber
	}
	return table
}()

// isWord reports whether s is plain in every quoting and never folded, as most keys and many strings are.
func isWord(s string) bool {
	if len(s) < 2 || classes[s[0]]&startsWord == 0 {
		return false
	}
	all := uint8(inWord)
	for i := range len(s) {
		all &= classes[s[i]]
	}
	return all != 0 && (len(s) > len("false") || plainKind(s) == value.String)
}

// startsLikeNumber spares the matchers text such as --port or 128Mi. Any text may follow the start of a time.
func startsLikeNumber(s string) bool {
	if s == "" || (s[0] < '0' || s[0] > '9') && s[0] != '-' && s[0] != '+' && s[0] != '.' {
		return false
	}
	all := uint8(inNumber)
	for i := range min(len(s), len("2001-1-2 3:4")) {
		all &= classes[s[i]]
	}
	return all != 0
}

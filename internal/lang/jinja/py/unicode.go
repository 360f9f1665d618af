package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is Python's idea of white space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func isNotSpace(r rune) bool { return !IsSpace(r) }

// IsWord reports whether r matches \w in Python.
func IsWord(r rune) bool { return r == '_' || isAlphanumeric(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
func isUpper(r rune) bool        { return unicode.In(r, unicode.Upper, unicode.Other_Uppercase) }
func isLower(r rune) bool        { return unicode.In(r, unicode.Lower, unicode.Other_Lowercase) }
func isCased(r rune) bool        { return isUpper(r) || isLower(r) || unicode.IsTitle(r) }
func isASCII(r rune) bool        { return r <= unicode.MaxASCII }

func all(s string, test func(rune) bool) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !test(r) })
}

// IdentifierLength returns the length in bytes of the name that s starts with.
func IdentifierLength(s string) int {
	for i, r := range s {
		starts := r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)
		if !starts && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return i
		}
	}
	return len(s)
}

// Upper is str.upper, under which ß becomes SS.
func Upper(s string) string {
	if all(s, isASCII) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Lower is str.lower.
func Lower(s string) string {
	if all(s, isASCII) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	first := s[:size]
	// The rest is lowered with the first letter in view, which decides on a final sigma.
	rest := Lower(s)[len(Lower(first)):]
	if size > 1 {
		return cases.Title(language.Und).String(first) + rest
	}
	return Upper(first) + rest
}

// mapRuns applies change to each longest run of characters that pass the test.
func mapRuns(s string, test func(rune) bool, change func(string) string) string {
	var b Builder
	for s != "" {
		run := strings.TrimLeftFunc(s, func(r rune) bool { return !test(r) })
		rest := strings.TrimLeftFunc(run, test)
		b.Add(s[:len(s)-len(run)], change(run[:len(run)-len(rest)]))
		s = rest
	}
	return b.String()
}

// TitleWords is Jinja2's title filter, whose words differ from those of str.title.
func TitleWords(s string) string {
	inWord := func(r rune) bool { return !IsSpace(r) && !strings.ContainsRune("-({[<", r) }
	return mapRuns(s, inWord, func(word string) string {
		_, size := utf8.DecodeRuneInString(word)
		return Upper(word[:size]) + Lower(word[size:])
	})
}

func swapCase(s string) string {
	var b Builder
	for s != "" {
		lower := strings.TrimLeftFunc(s, isUpper)
		rest := strings.TrimLeftFunc(lower, func(r rune) bool { return !isUpper(r) })
		b.Add(Lower(s[:len(s)-len(lower)]), mapRuns(lower[:len(lower)-len(rest)], isLower, Upper))
		s = rest
	}
	return b.String()
}

func caseMapping(name string) func(string) string {
	switch name {
	case "upper":
		return Upper
	case "lower":
		return Lower
	case "capitalize":
		return capitalize
	case "title":
		return func(s string) string { return mapRuns(s, isCased, capitalize) }
	case "swapcase":
		return swapCase
	case "casefold":
		return cases.Fold().String
	}
	return nil
}

func stringTest(name string) func(string) bool {
	each := func(test func(rune) bool) func(string) bool {
		return func(s string) bool { return s != "" && all(s, test) }
	}
	only := func(wanted func(rune) bool) func(string) bool {
		return func(s string) bool {
			return strings.ContainsFunc(s, wanted) && all(s, func(r rune) bool { return wanted(r) || !isCased(r) })
		}
	}
	switch name {
	case "isalpha":
		return each(unicode.IsLetter)
	case "isalnum":
		return each(isAlphanumeric)
	case "isdecimal":
		return each(unicode.IsDigit)
	case "isdigit":
		return each(func(r rune) bool { return isNumeral(name, r, unicode.No) })
	case "isnumeric":
		return each(func(r rune) bool { return isNumeral(name, r, unicode.Han) || unicode.IsNumber(r) })
	case "isspace":
		return each(IsSpace)
	case "islower":
		return only(isLower)
	case "isupper":
		return only(isUpper)
	case "istitle":
		return isTitle
	case "isascii":
		return func(s string) bool { return all(s, isASCII) }
	case "isprintable":
		return func(s string) bool { return all(s, unicode.IsPrint) }
	case "isidentifier":
		return func(s string) bool { return s != "" && IdentifierLength(s) == len(s) }
	}
	return nil
}

// isNumeral refuses the characters for which the answer needs a Unicode property that Go lacks.
func isNumeral(method string, r rune, unknown *unicode.RangeTable) bool {
	if unicode.Is(unknown, r) {
		panic(Errorf("%s is not supported for the character %U", method, r))
	}
	return unicode.IsDigit(r)
}

func isTitle(s string) bool {
	inWord := false
	for _, r := range s {
		if isCased(r) && isLower(r) != inWord {
			return false
		}
		inWord = isCased(r)
	}
	return strings.ContainsFunc(s, isCased)
}

// SplitLines is str.splitlines.
func SplitLines(s string, keepEnds bool) []string {
	var lines []string
	for s != "" {
		CheckItems(len(lines))
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size++
		}
		if keepEnds {
			end, size = end+size, 0
		}
		lines, s = append(lines, s[:end]), s[end+size:]
	}
	return lines
}

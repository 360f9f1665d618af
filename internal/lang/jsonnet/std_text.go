package jsonnet

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jsonnet/percent"
)

func textNatives() []native {
	return []native{
		{"toString(a)", inGo, func(c call) val { return c.toText(nil, c.arg(0)) }},
		{"format(str:string, vals)", shortcut, func(c call) val { return c.format(c.here(), c.text(0), c.arg(1)) }},
		{"char(n:number)", builtIn, func(c call) val { return newText(c.character(nil, c.number(0))) }},
		{"codepoint(str:string)", builtIn, stdCodepoint},
		{"stringChars(str:string)", shortcut, func(c call) val { return newArray(c.items(0)) }},
		{"isEmpty(str:string)", inGo, func(c call) val { return newBoolean(c.text(0).size() == 0) }},
		{"substr(str:string, from:number, len:number)", builtIn, stdSubstr},
		{"startsWith(a:string, b:string)", shortcut, testTexts(strings.HasPrefix)},
		{"endsWith(a:string, b:string)", shortcut, testTexts(strings.HasSuffix)},
		{"equalsIgnoreCase(str1:string, str2:string)", onlyInGo, testTexts(strings.EqualFold)},
		{"findSubstr(pat:string, str:string)", shortcut, stdFindSubstr},
		{"strReplace(str:string, from:string, to:string)", builtIn, stdStrReplace},
		{"split(str:string, c:string)", shortcut, func(c call) val { return split(c, -1) }},
		{"splitLimit(str:string, c:string, maxsplits:number)", builtIn, func(c call) val { return split(c, splitLimit(c)) }},
		{"splitLimitR(str:string, c:string, maxsplits:number)", onlyInGo, stdSplitLimitR},
		{"asciiUpper(str:string)", inCPP, shiftLetters('a', 'A')},
		{"asciiLower(str:string)", inCPP, shiftLetters('A', 'a')},
		{"lstripChars(str:string, ~chars)", inGo, strip(strings.TrimLeftFunc)},
		{"rstripChars(str:string, ~chars)", inGo, strip(strings.TrimRightFunc)},
		{"stripChars(str:string, ~chars)", inGo, strip(strings.TrimFunc)},
		{"trim(~str:string)", inGo, stdTrim},
	}
}

func testTexts(test func(a, b string) bool) func(call) val {
	return func(c call) val {
		a, b := c.text(0).String(), c.text(1).String()
		c.spend(min(len(a), len(b)), byteWork)
		return newBoolean(test(a, b))
	}
}

func (e *evaluation) character(at mark, codePoint float64) string {
	n := truncate(codePoint)
	if n < 0 || n > utf8.MaxRune || e.Mode == Go && (codePoint < 0 || codePoint > utf8.MaxRune) {
		panic(failf(at, "%s is not a Unicode code point", percent.AppendPlain(nil, codePoint)))
	}
	return string(rune(n))
}

func stdCodepoint(c call) val {
	if length := c.text(0).length(); length != 1 {
		panic(failf(nil, "%s must have one character, not %d", c.describe(0), length))
	}
	r, _ := utf8.DecodeRuneInString(c.string(0))
	return newInt(int(r))
}

func stdSubstr(c call) val {
	t, start, length := c.text(0), c.natural(1), c.natural(2)
	return c.substring(nil, t, min(start, t.length()), min(start+length, t.length()))
}

// stdFindSubstr counts code points, and finds matches that overlap.
func stdFindSubstr(c call) val {
	pattern, rest := c.string(0), c.string(1)
	var found []val
	for passed := 0; pattern != ""; passed++ {
		i := strings.Index(rest, pattern)
		if i < 0 {
			break
		}
		passed += utf8.RuneCountInString(rest[:i])
		found = c.appendItems(found, newInt(passed))
		_, size := utf8.DecodeRuneInString(pattern)
		rest = rest[i+size:]
	}
	return newArray(found)
}

func stdStrReplace(c call) val {
	s, from, to := c.string(0), nonEmpty(c, 1), c.string(2)
	if len(to) > len(from) {
		checkTextSize(nil, len(s)+strings.Count(s, from)*(len(to)-len(from)))
	}
	replaced := strings.ReplaceAll(s, from, to)
	c.spend(len(replaced), byteWork)
	return newText(replaced)
}

func nonEmpty(c call, i int) string {
	if c.text(i).size() == 0 {
		panic(failf(nil, "%s must not be empty", c.describe(i)))
	}
	return c.string(i)
}

// splitLimit returns -1 for no limit.
func splitLimit(c call) int {
	limit := c.integer(2)
	if limit < -1 && c.Mode == Go {
		panic(failf(nil, "%s must be -1 or more, and is %d", c.describe(2), limit))
	}
	return max(limit, -1)
}

func split(c call, limit int) val {
	s := c.text(0).String()
	if c.Mode == CPP && limit >= 0 && c.string(1) == "" { // it matches at the start, again and again
		count := limit
		if s == "" {
			count = 0
		}
		checkItems(nil, count)
		return c.textArray(append(make([]string, count), s))
	}
	separator := nonEmpty(c, 1)
	var parts []string
	for len(parts) != limit {
		part, rest, found := strings.Cut(s, separator)
		if c.spend(len(part), byteWork); !found {
			break
		}
		checkItems(nil, len(parts))
		parts, s = append(parts, part), rest
	}
	return c.textArray(append(parts, s))
}

func stdSplitLimitR(c call) val {
	rest, limit, separator := c.text(0).String(), splitLimit(c), nonEmpty(c, 1)
	var parts []string
	for len(parts) != limit {
		i := strings.LastIndex(rest, separator)
		if c.spend(len(rest)-i, byteWork); i < 0 {
			break
		}
		checkItems(nil, len(parts))
		parts, rest = append(parts, rest[i+len(separator):]), rest[:i]
	}
	parts = append(parts, rest)
	slices.Reverse(parts)
	return c.textArray(parts)
}

func (c call) textArray(parts []string) val {
	return c.arrayOf(len(parts), func(i int) val { return newText(parts[i]) })
}

// shiftLetters changes the case of ASCII letters, given the two forms of A.
func shiftLetters(from, to byte) func(call) val {
	return func(c call) val {
		shifted := []byte(c.string(0))
		for i, b := range shifted {
			if b-from < 26 {
				shifted[i] = b - from + to
			}
		}
		return newText(string(shifted))
	}
}

func strip(trim func(string, func(rune) bool) string) func(call) val {
	return func(c call) val {
		return c.trimmed(trim(c.text(0).String(), func(r rune) bool {
			switch chars := c.arg(1).(type) {
			case *text:
				return strings.ContainsRune(chars.String(), r)
			case *array:
				return c.isMember(chars.items, newText(string(r)))
			}
			panic(wrongKind(nil, c.describe(1), stringKind|arrayKind, c.arg(1)))
		}))
	}
}

func stdTrim(c call) val {
	if c.Mode == CPP {
		return c.trimmed(strings.Trim(c.text(0).String(), " \t\n\f\r\u0085\u00a0"))
	}
	return c.trimmed(strings.TrimSpace(c.text(0).String()))
}

// trimmed counts the work of what was cut off the first argument. The rest was not read.
func (c call) trimmed(rest string) val {
	c.spend(c.text(0).size()-len(rest), byteWork)
	return newText(rest)
}

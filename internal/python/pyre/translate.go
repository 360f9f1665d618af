package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A translator rewrites a Python pattern in .NET's syntax. It numbers the named
// groups itself, because .NET counts them after all the others.
type translator struct {
	rest           string
	out            []byte
	names          []string
	ascii, verbose bool
}

func (t *translator) emit(format string, args ...any) { t.out = fmt.Appendf(t.out, format, args...) }

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

// until takes the text before a delimiter, and the delimiter.
func (t *translator) until(delimiter string) (text string) {
	text, t.rest, _ = strings.Cut(t.rest, delimiter)
	return text
}

// literal emits a character that stands for itself, inside brackets or outside.
func (t *translator) literal(r rune) {
	if r < utf8.RuneSelf && !isLetter(byte(r)) {
		t.emit(`\x%02x`, r)
	} else {
		t.emit("%c", r)
	}
}

func (t *translator) translate() (err error) {
	for t.rest != "" && err == nil {
		switch r := t.next(); {
		case t.verbose && r == '#':
			t.until("\n")
		case t.verbose && strings.ContainsRune(" \t\n\r\v\f", r):
		case r == '\\':
			err = t.escape()
		case r == '[':
			err = t.class()
		case r == '(':
			err = t.group()
		case r == '{':
			t.repetition()
		case strings.ContainsRune(".^$*+?|)", r):
			t.emit("%c", r)
		default:
			t.literal(r)
		}
	}
	return err
}

func (t *translator) repetition() {
	bounds, rest, closed := strings.Cut(t.rest, "}")
	if !closed || bounds == "" || strings.Trim(strings.Replace(bounds, ",", "", 1), digits) != "" {
		t.literal('{')
		return
	}
	t.emit("{0%s}", bounds) // the 0 makes {,3} known to .NET
	t.rest = rest
}

func (t *translator) group() error {
	switch {
	case !t.accept("?"):
		t.names = append(t.names, "")
		t.emit("(")
	case t.accept("P<"):
		name := t.until(">")
		if name == "" || isDigit(name[0]) || slices.Contains(t.names, name) {
			return fmt.Errorf("%q cannot be the name of a new group", name)
		}
		t.names = append(t.names, name)
		t.emit("(")
	case t.accept("P="):
		return t.reference(`\k<%d>`, t.until(")"))
	case t.accept("("):
		return t.reference("(?(%d)", t.until(")"))
	case t.accept("#"):
		t.until(")")
	default:
		for _, kind := range []string{":", "=", "!", ">", "<=", "<!"} {
			if t.accept(kind) {
				t.emit("(?%s", kind)
				return nil
			}
		}
		return t.flags()
	}
	return nil
}

func (t *translator) reference(format, name string) error {
	number, err := groupNumber(t.names, name)
	t.emit(format, number)
	return err
}

func (t *translator) flags() error {
	var flags string
	switch flags, t.rest = cutRun(t.rest, "aimsux-", len(t.rest)); {
	case flags == "":
		return errors.New("it has an unknown extension after (?; a named group is written (?P<name>...)")
	case t.accept(":") && !strings.ContainsAny(flags, "aux"):
		t.emit("(?%s:", flags)
	case t.accept(")") && !strings.Contains(flags, "-"):
		t.ascii, t.verbose = t.ascii || strings.Contains(flags, "a"), t.verbose || strings.Contains(flags, "x")
		for _, flag := range "ims" {
			if strings.ContainsRune(flags, flag) {
				t.emit("(?%c)", flag)
			}
		}
	default:
		return errors.New("the flags a, u and x are supported only for the whole pattern, as in (?x)")
	}
	return nil
}

// members returns what \d, \s or \w stands for, as the inside of brackets, or "".
func (t *translator) members(letter byte) string {
	i := strings.IndexByte("dsw", letter|0x20)
	switch {
	case i < 0 || !isLetter(letter):
		return ""
	case t.ascii:
		return [...]string{`0-9`, `\x09-\x0d\x20`, `0-9A-Za-z_`}[i]
	}
	return [...]string{`\d`, `\s\x1c-\x1f`, `\p{L}\p{N}_`}[i]
}

func (t *translator) escape() error {
	if t.rest == "" {
		return errLoneBackslash
	}
	c, word := t.rest[0], "["+t.members('w')+"]"
	_, _, octal := cutOctal(t.rest, false)
	switch members := t.members(c); {
	case members != "" && c >= 'a':
		t.emit("[%s]", members)
	case members != "":
		t.emit("[^%s]", members)
	case c == 'A':
		t.emit(`\A`)
	case c == 'Z':
		t.emit(`\z`)
	case c == 'b':
		t.emit("(?:(?<=%s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))", word)
	case c == 'B':
		t.emit(`(?:(?<=%s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s)(?!\A\z))`, word)
	case isDigit(c) && !octal:
		var number string
		number, t.rest = cutRun(t.rest, digits, 2)
		return t.reference(`\k<%d>`, number)
	default:
		r, err := t.escapedCharacter()
		t.literal(r)
		return err
	}
	t.next()
	return nil
}

// escapedCharacter reads what follows a backslash as one character.
func (t *translator) escapedCharacter() (rune, error) {
	if t.rest == "" {
		return 0, errLoneBackslash
	}
	if r, rest, ok := cutOctal(t.rest, true); ok {
		t.rest = rest
		return r, nil
	}
	c := t.rest[0]
	r := t.next()
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexByte("xuU", c); i >= 0 {
		var run string
		run, t.rest = cutRun(t.rest, digits+"abcdefABCDEF", 2<<i)
		if code, err := strconv.ParseUint(run, 16, 31); err == nil && len(run) == 2<<i && utf8.ValidRune(rune(code)) {
			return rune(code), nil
		}
	}
	if isLetter(c) || isDigit(c) {
		return 0, badEscape(c)
	}
	return r, nil
}

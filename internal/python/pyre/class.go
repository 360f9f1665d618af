package pyre

import (
	"errors"
	"strings"
)

// class translates a set in brackets. .NET has no way to put the complement
// of several categories into one, so \S and \W become alternatives beside it.
func (t *translator) class() error {
	negated, start := t.accept("^"), len(t.out)
	var choices []string
	for first := true; first || !t.accept("]"); first = false {
		if t.rest == "" {
			return errors.New("a [ is never closed")
		}
		members := t.category()
		if members == "" {
			if err := t.classRange(); err != nil {
				return err
			}
			continue
		}
		if t.rest[1] >= 'a' {
			t.emit("%s", members)
		} else {
			choices = append(choices, "[^"+members+"]")
		}
		if t.rest = t.rest[2:]; t.atRange() {
			return errBadRange
		}
	}
	listed := string(t.out[start:])
	if t.out = t.out[:start]; listed != "" {
		choices = append(choices, "["+listed+"]")
	}
	switch {
	case !negated:
		t.emit("(?>%s)", strings.Join(choices, "|"))
	case len(choices) == 1 && listed != "":
		t.emit("[^%s]", listed)
	default:
		t.emit("(?:(?!%s)(?s:.))", strings.Join(choices, "|"))
	}
	return nil
}

var errBadRange = errors.New("it has a bad range of characters")

// category returns the members of \d, \s, \w or a complement, if one comes next.
func (t *translator) category() string {
	if len(t.rest) < 2 || t.rest[0] != '\\' {
		return ""
	}
	return t.members(t.rest[1])
}

func (t *translator) atRange() bool { return len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' }

// classRange translates one character, or a range.
func (t *translator) classRange() error {
	low, err := t.classCharacter()
	if t.literal(low); err != nil || !t.atRange() {
		return err
	}
	t.next()
	high, err := t.classCharacter()
	if err != nil || high < low {
		return errBadRange
	}
	t.emit("-")
	t.literal(high)
	return nil
}

func (t *translator) classCharacter() (rune, error) {
	if t.accept(`\`) {
		return t.escapedCharacter()
	}
	return t.next(), nil
}

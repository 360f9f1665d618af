package codec

import (
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// Every plain scalar that is read or written passes through these matchers, so they are not regular expressions.

// A cursor is the rest of a text that is being matched.
type cursor struct{ rest string }

// one takes a character of the set, if one is next.
func (c *cursor) one(set string) bool {
	if c.rest == "" || strings.IndexByte(set, c.rest[0]) < 0 {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// take is one, but returns the character, or 0.
func (c *cursor) take(set string) byte {
	if rest := c.rest; c.one(set) {
		return rest[0]
	}
	return 0
}

// run takes all the characters of the set that are next.
func (c *cursor) run(set string) string {
	n := 0
	for n < len(c.rest) && strings.IndexByte(set, c.rest[n]) >= 0 {
		n++
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// number takes a run of digits and reports whether its length is within the bounds.
func (c *cursor) number(shortest, longest int) (n int, ok bool) {
	text := c.run(digits)
	for _, digit := range []byte(text) {
		n = n*10 + int(digit-'0')
	}
	return n, len(text) >= shortest && len(text) <= longest
}

// sixties takes one or more groups such as :30.
func (c *cursor) sixties() bool {
	groups := 0
	for ; c.one(":"); groups++ {
		if n, ok := c.number(1, 2); !ok || n > 59 {
			return false
		}
	}
	return groups > 0
}

func (c *cursor) done() bool { return c.rest == "" }

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
	signs     = "+-"
)

// plainKind returns the type that Kapitan gives to a plain scalar.
func plainKind(s string) value.Kind {
	if len(s) > len("false") && !startsLikeNumber(s) {
		return value.String
	}
	switch s {
	case "", "~", "null", "Null", "NULL":
		return value.Null
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return value.Bool
	}
	switch {
	case !startsLikeNumber(s):
		return value.String
	case isInt(s):
		return value.Int
	case isFloat(s):
		return value.Float
	}
	if m, ok := matchMoment(s); ok && m.hasTime {
		return value.Timestamp
	} else if ok && len(s) == len("2006-01-02") {
		return value.Date
	}
	return value.String
}

func isInt(s string) bool {
	c := cursor{s}
	c.one(signs)
	if c.one(digits[1:]) {
		c.run(digits + "_")
		return c.done() || c.sixties() && c.done()
	}
	if !c.one("0") {
		return false
	}
	set := "01234567_"
	switch {
	case c.done():
		return true
	case c.one("b"):
		set = "01_"
	case c.one("x"):
		set = hexDigits + "_"
	default:
		c.one("o")
	}
	return c.run(set) != "" && c.done()
}

func isFloat(s string) bool {
	c := cursor{s}
	signed := c.one(signs)
	switch c.rest {
	case ".inf", ".Inf", ".INF":
		return true
	case ".nan", ".NaN", ".NAN":
		return !signed
	}
	base60 := false
	if c.one(digits) {
		c.run(digits + "_")
		if base60 = strings.HasPrefix(c.rest, ":"); base60 && !c.sixties() || !c.one(".") {
			return false
		}
	} else if signed || !c.one(".") || !c.one(digits) {
		return false
	}
	c.run(digits + "_")
	return c.done() || !base60 && c.one("eE") && c.one(signs) && c.run(digits) != "" && c.done()
}

// A moment is the fields of a date or timestamp, not yet checked against the calendar.
type moment struct {
	year, month, day, hour, minute, second int
	fraction                               string
	offset                                 int // minutes east of UTC
	hasTime, zoned                         bool
}

func (m *moment) matchDate(c *cursor) bool {
	return c.field(&m.year, 4, 4) && c.one("-") && c.field(&m.month, 1, 2) && c.one("-") && c.field(&m.day, 1, 2)
}

func (c *cursor) field(into *int, shortest, longest int) (ok bool) {
	*into, ok = c.number(shortest, longest)
	return ok
}

func (c *cursor) timeSeparator() bool { return c.one("Tt") || c.run(" \t") != "" }

func matchMoment(s string) (m moment, ok bool) {
	c := cursor{s}
	if ok = m.matchDate(&c); !ok || c.done() {
		return m, ok
	}
	m.hasTime = c.timeSeparator() && c.field(&m.hour, 1, 2) &&
		c.one(":") && c.field(&m.minute, 2, 2) && c.one(":") && c.field(&m.second, 2, 2)
	if c.one(".") {
		m.fraction = c.run(digits)
	}
	if !m.hasTime || c.done() {
		return m, m.hasTime
	}
	c.run(" \t")
	m.zoned = true
	if c.one("Z") {
		return m, c.done()
	}
	west := strings.HasPrefix(c.rest, "-")
	var hours, minutes int
	ok = c.one(signs) && c.field(&hours, 1, 2) && (!c.one(":") || c.field(&minutes, 2, 2)) && c.done()
	if m.offset = hours*60 + minutes; west {
		m.offset = -m.offset
	}
	return m, ok
}

// kapitanQuotes reports whether Kapitan quotes s because of the type that it would be read as.
func kapitanQuotes(s string) bool {
	return plainKind(s) != value.String || s == "<<" || s == "="
}

// othersMisread reports whether a common reader other than Kapitan's takes a plain s for a boolean, number or time.
func othersMisread(s string) bool {
	if !startsLikeNumber(s) {
		return s == "y" || s == "Y" || s == "n" || s == "N"
	}
	return isLooseNumber(s) || isLooseBase60(s) || isLooseTime(s)
}

// NeedsQuotes reports whether Kapitan or another common reader takes a plain s for something other than a string.
func NeedsQuotes(s string) bool { return kapitanQuotes(s) || othersMisread(s) }

// isLooseNumber follows Go's YAML readers, which drop every underscore and then try strconv.
func isLooseNumber(s string) bool {
	c := cursor{strings.ReplaceAll(s, "_", "")}
	c.one(signs)
	if based := c; based.one("0") && based.one("bBoOxX") {
		based.one(signs)
		return based.run(hexDigits) != "" && based.done()
	}
	whole, fraction := c.run(digits), ""
	if c.one(".") {
		fraction = c.run(digits)
	}
	if whole == "" && fraction == "" {
		return false
	}
	if c.one("eE") {
		c.one(signs)
		return c.run(digits) != "" && c.done()
	}
	return c.done()
}

func isLooseBase60(s string) bool {
	c := cursor{s}
	c.one(signs)
	if !c.one(digits) {
		return false
	}
	c.run(digits + "_")
	if !c.sixties() {
		return false
	}
	if c.one(".") {
		c.run(digits + "_")
	}
	return c.done()
}

func isLooseTime(s string) bool {
	var m moment
	c := cursor{s}
	return m.matchDate(&c) && (c.done() ||
		c.timeSeparator() && c.field(&m.hour, 1, 2) && c.one(":") && c.field(&m.minute, 1, 2) && c.one(":") && c.one(digits))
}

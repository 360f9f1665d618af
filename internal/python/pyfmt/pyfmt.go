// Package pyfmt prints values as Python does, because Kapitan's output depends on it.
package pyfmt

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/value"
)

// Str is Python's str().
func Str(v value.Value) string {
	switch v.Kind() {
	case value.String, value.Date, value.Timestamp:
		return v.Text()
	default:
		return Repr(v)
	}
}

// Repr is Python's repr().
func Repr(v value.Value) string {
	switch v.Kind() {
	case value.Bool:
		if v.Bool() {
			return "True"
		}
		return "False"
	case value.Int:
		return v.Digits()
	case value.Float:
		return Float(v.Float())
	case value.String:
		return Quote(v.Text())
	case value.Bytes:
		return QuoteBytes(v.Text())
	case value.Date, value.Timestamp:
		return reprTime(v)
	case value.List, value.Map:
		var b strings.Builder
		writeRepr(&b, v)
		return b.String()
	default:
		return "None"
	}
}

// ReprWithin is Repr, unless that is longer than limit. It finds that out before it allocates the text.
func ReprWithin(v value.Value, limit int) (text string, fits bool) {
	var length counter
	if writeRepr(&length, v); int(length) > limit {
		return "", false
	}
	var b strings.Builder
	b.Grow(int(length))
	writeRepr(&b, v)
	return b.String(), true
}

type counter int

func (c *counter) WriteString(s string) (int, error) {
	*c += counter(len(s))
	return len(s), nil
}

// write is for a strings.Builder or a counter, neither of which fails.
func write(to io.StringWriter, s string) { _, _ = to.WriteString(s) }

func writeRepr(to io.StringWriter, v value.Value) {
	switch v.Kind() {
	case value.List:
		write(to, "[")
		for i, item := range v.Items() {
			if i > 0 {
				write(to, ", ")
			}
			writeRepr(to, item)
		}
		write(to, "]")
	case value.Map:
		write(to, "{")
		for i, entry := range v.Entries() {
			if i > 0 {
				write(to, ", ")
			}
			writeRepr(to, entry.Key)
			write(to, ": ")
			writeRepr(to, entry.Value)
		}
		write(to, "}")
	case value.String:
		writeQuoted(to, v.Text(), unicode.IsPrint)
	default:
		write(to, Repr(v))
	}
}

// Float is repr() of a float: 2.0, 1e-05, 1e+16, inf.
func Float(f float64) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Quote is repr() of a string.
func Quote(s string) string { return quote(s, unicode.IsPrint) }

// QuoteBytes is repr() of bytes.
func QuoteBytes(s string) string {
	units := make([]rune, len(s))
	for i := range len(s) {
		units[i] = rune(s[i])
	}
	return "b" + quote(string(units), func(r rune) bool { return r >= ' ' && r <= '~' })
}

func quote(text string, printable func(rune) bool) string {
	var b strings.Builder
	b.Grow(len(text) + 2)
	writeQuoted(&b, text, printable)
	return b.String()
}

func writeQuoted(to io.StringWriter, text string, printable func(rune) bool) {
	mark := "'"
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = `"`
	}
	write(to, mark)
	written := 0
	for i, r := range text {
		if r == rune(mark[0]) || r == '\\' || !printable(r) {
			write(to, text[written:i])
			writeEscape(to, r)
			written = i + utf8.RuneLen(r)
		}
	}
	write(to, text[written:])
	write(to, mark)
}

func writeEscape(to io.StringWriter, r rune) {
	const named, names, hex = "\\'\n\r\t", `\\\'\n\r\t`, "0123456789abcdef"
	if i := strings.IndexRune(named, r); i >= 0 {
		write(to, names[2*i:2*i+2])
		return
	}
	prefix, bits := `\U`, 32
	if r <= 0xff {
		prefix, bits = `\x`, 8
	} else if r <= 0xffff {
		prefix, bits = `\u`, 16
	}
	write(to, prefix)
	for bits -= 4; bits >= 0; bits -= 4 {
		write(to, hex[r>>bits&0xf:][:1])
	}
}

// Time returns the moment of a date or timestamp, and whether it was written with a zone.
func Time(v value.Value) (t time.Time, zoned bool) {
	if t, err := time.Parse(time.DateTime+"-07:00", v.Text()); err == nil {
		return t, true
	}
	layout := time.DateTime
	if v.Kind() == value.Date {
		layout = time.DateOnly
	}
	t, _ = time.Parse(layout, v.Text()) // the constructors fix the layout
	return t, false
}

func reprTime(v value.Value) string {
	t, zoned := Time(v)
	fields := fmt.Sprintf("%d, %d, %d", t.Year(), t.Month(), t.Day())
	if v.Kind() == value.Date {
		return "datetime.date(" + fields + ")"
	}
	fields += fmt.Sprintf(", %d, %d", t.Hour(), t.Minute())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		fields += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() != 0 {
		fields += fmt.Sprintf(", %d", t.Second())
	}
	if zoned {
		fields += ", tzinfo=" + reprZone(t)
	}
	return "datetime.datetime(" + fields + ")"
}

func reprZone(t time.Time) string {
	const day = 24 * 60 * 60
	switch _, offset := t.Zone(); {
	case offset == 0:
		return "datetime.timezone.utc"
	case offset < 0:
		return fmt.Sprintf("datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", day+offset)
	default:
		return fmt.Sprintf("datetime.timezone(datetime.timedelta(seconds=%d))", offset)
	}
}

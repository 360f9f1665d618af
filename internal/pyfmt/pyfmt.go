// Package pyfmt prints values as Python does, because Kapitan's output depends on it.
package pyfmt

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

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
		writeContainer(&b, v)
		return b.String()
	default:
		return "None"
	}
}

func writeContainer(b *strings.Builder, v value.Value) {
	switch v.Kind() {
	case value.List:
		b.WriteByte('[')
		for i, item := range v.Items() {
			if i > 0 {
				b.WriteString(", ")
			}
			writeContainer(b, item)
		}
		b.WriteByte(']')
	case value.Map:
		b.WriteByte('{')
		for i, entry := range v.Entries() {
			if i > 0 {
				b.WriteString(", ")
			}
			b.WriteString(Repr(entry.Key))
			b.WriteString(": ")
			writeContainer(b, entry.Value)
		}
		b.WriteByte('}')
	default:
		b.WriteString(Repr(v))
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
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var b strings.Builder
	b.Grow(len(text) + strings.Count(text, `\`) + 2)
	b.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case printable(r):
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteRune(mark)
	return b.String()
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

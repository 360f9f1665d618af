package jinja2

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func strftime(format py.Value, a py.Args) py.Value {
	second, moment := a.Bind(0, "second")[0], time.Now()
	if text, ok := py.AsText(second); ok {
		if second, ok = py.ParseInt(text, 10); !ok {
			panic(py.Errorf("strftime needs a whole number of seconds since 1970"))
		}
	}
	if py.Given(second) {
		moment = time.Unix(int64(py.Index(py.ToInt(second))), 0)
	} else {
		a.Untracked("the clock")
	}
	return py.Str(py.DateTime{Time: moment.In(py.LocalZone(a)), Zoned: true}.CStrftime(py.Text(format)))
}

const (
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
	monthShort = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)

// toDateTime is Python's datetime.strptime, in the C locale.
func toDateTime(v py.Value, a py.Args) py.Value {
	format := py.TextOr(a.Bind(0, "format")[0], "%Y-%m-%d %H:%M:%S")
	pattern, text := py.Must(regexp.Compile("(?i)^"+timePattern(format))), py.Text(v)
	match := pattern.FindStringSubmatch(text)
	if match == nil || match[0] != text {
		panic(py.Errorf("the text does not fit the time format %q", format))
	}
	t := parsedTime{year: 1900, month: 1, day: 1}
	for i, verb := range pattern.SubexpNames()[1:] {
		t.set(verb, strings.ToLower(strings.TrimSpace(match[i+1])))
	}
	return t.dateTime()
}

// timePattern turns a format into a regular expression with a group, named after it, for each directive.
func timePattern(format string) string {
	var b strings.Builder
	for format != "" {
		rest := strings.TrimLeftFunc(format, py.IsSpace)
		switch {
		case rest != format:
			b.WriteString(`\s+`)
			format = rest
		case format[0] != '%':
			b.WriteString(regexp.QuoteMeta(format[:1]))
			format = format[1:]
		case len(format) == 1:
			panic(py.Errorf("the time format ends with %%"))
		default:
			b.WriteString(directivePattern(format[1]))
			format = format[2:]
		}
	}
	return b.String()
}

func directivePattern(verb byte) string {
	var pattern string
	switch verb {
	case '%':
		return "%"
	case 'c', 'x', 'X':
		return timePattern(strings.Replace(py.TimeShorthand(verb), "%e", "%d", 1))
	case 'Y':
		pattern = `\d{4}`
	case 'y':
		pattern = `\d\d`
	case 'm', 'I':
		pattern = `1[0-2]|0?[1-9]`
	case 'd':
		pattern = `3[01]|[12]\d|[0 ]?[1-9]`
	case 'j':
		pattern = `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`
	case 'H':
		pattern = `2[0-3]|[01]?\d`
	case 'M':
		pattern = `[0-5]?\d`
	case 'S':
		pattern = `6[01]|[0-5]?\d`
	case 'f':
		pattern = `\d{1,6}`
	case 'p':
		pattern = `am|pm`
	case 'B':
		pattern = monthNames
	case 'b':
		pattern = monthShort
	case 'A':
		pattern = `(?:mon|tues|wednes|thurs|fri|satur|sun)day`
	case 'a':
		pattern = `mon|tue|wed|thu|fri|sat|sun`
	case 'z':
		pattern = `[+-](?:[01]\d|2[0-3]):?[0-5]\d|(?-i:Z)`
	case 'Z':
		pattern = `utc|gmt`
	default:
		panic(py.Errorf("to_datetime does not support %q", "%"+string(rune(verb))))
	}
	return "(?P<" + string(rune(verb)) + ">" + pattern + ")"
}

type parsedTime struct {
	year, month, day, yearDay   int
	hour, minute, second, micro int
	twelveHours, afternoon      bool
	zone                        *time.Location
}

func (t *parsedTime) set(verb, text string) {
	n, _ := strconv.Atoi(strings.Replace(text, ":", "", 1)) // names count as 0
	switch verb {
	case "Y":
		t.year = n
	case "y":
		t.year = 1969 + (n+31)%100
	case "m":
		t.month = n
	case "b", "B":
		t.month = 1 + slices.Index(strings.Split(monthShort, "|"), text[:3])
	case "d":
		t.day = n
	case "j":
		t.yearDay = n
	case "H", "I":
		t.hour, t.twelveHours = n, verb == "I"
	case "p":
		t.afternoon = text == "pm"
	case "M":
		t.minute = n
	case "S":
		t.second = n
	case "f":
		t.micro, _ = strconv.Atoi((text + "00000")[:6])
	case "z":
		t.zone = time.FixedZone("", n/100*3600+n%100*60)
	}
}

func (t parsedTime) dateTime() py.DateTime {
	if t.twelveHours {
		if t.hour %= 12; t.afternoon {
			t.hour += 12
		}
	}
	if t.yearDay > 0 {
		date := time.Date(t.year, 1, t.yearDay, 0, 0, 0, 0, time.UTC)
		t.year, t.month, t.day = date.Year(), int(date.Month()), date.Day()
	}
	zone := t.zone
	if zone == nil {
		zone = time.UTC
	}
	fields := []int{t.year, t.month, t.day, t.hour, t.minute, t.second, t.micro}
	return py.DateTime{Time: py.Moment(fields, zone), Zoned: t.zone != nil}
}

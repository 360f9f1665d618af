package py

import (
	"strconv"
	"strings"
)

// Strftime formats d as Python does on glibc, in the C locale.
func (d DateTime) Strftime(format string) string { return d.strftime(format, false) }

// CStrftime is time.strftime, for a local time: it knows %s and the zone's name, and not %f.
func (d DateTime) CStrftime(format string) string { return d.strftime(format, true) }

func (d DateTime) strftime(format string, local bool) string {
	var b Builder
	for {
		before, after, found := strings.Cut(format, "%")
		if b.Add(before); !found {
			return b.String()
		}
		if after == "" {
			return b.String() + "%"
		}
		flag := ""
		if len(after) > 1 && strings.IndexByte("-_0^", after[0]) >= 0 {
			flag, after = after[:1], after[1:]
		}
		b.Add(d.directive(flag, after[0], local))
		format = after[1:]
	}
}

func (d DateTime) directive(flag string, verb byte, local bool) string {
	if n, size, fill := d.numberField(verb); size > 0 {
		switch flag {
		case "-":
			size = 0
		case "_":
			fill = " "
		case "0":
			fill = "0"
		}
		return layout{fill: fill, width: size}.pad("", strconv.Itoa(n))
	}
	s, ok := d.textField(verb, local)
	if !ok || flag != "" && strings.IndexByte("fzZP", verb) >= 0 {
		panic(Errorf("the time format %q is not supported here", "%"+flag+string(rune(verb))))
	}
	if flag == "^" {
		return Upper(s)
	}
	return s
}

func (d DateTime) numberField(verb byte) (n, size int, fill string) {
	t := d.Time
	isoYear, isoWeek := t.ISOWeek()
	weekday, hour12 := int(t.Weekday()), (t.Hour()+11)%12+1
	type field struct {
		verb    byte
		n, size int
		fill    string
	}
	for _, f := range [...]field{
		{'Y', t.Year(), 1, "0"}, {'y', t.Year() % 100, 2, "0"}, {'C', t.Year() / 100, 2, "0"},
		{'G', isoYear, 1, "0"}, {'g', isoYear % 100, 2, "0"}, {'V', isoWeek, 2, "0"},
		{'m', int(t.Month()), 2, "0"}, {'d', t.Day(), 2, "0"}, {'e', t.Day(), 2, " "}, {'j', t.YearDay(), 3, "0"},
		{'H', t.Hour(), 2, "0"}, {'k', t.Hour(), 2, " "}, {'I', hour12, 2, "0"}, {'l', hour12, 2, " "},
		{'M', t.Minute(), 2, "0"}, {'S', t.Second(), 2, "0"},
		{'w', weekday, 1, "0"}, {'u', (weekday+6)%7 + 1, 1, "0"},
		{'U', (t.YearDay() + 6 - weekday) / 7, 2, "0"}, {'W', (t.YearDay() + 6 - (weekday+6)%7) / 7, 2, "0"},
	} {
		if f.verb == verb {
			return f.n, f.size, f.fill
		}
	}
	return 0, 0, ""
}

// TimeShorthand returns what a directive such as %T stands for, or "".
func TimeShorthand(verb byte) string {
	switch verb {
	case 'c':
		return "%a %b %e %H:%M:%S %Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'F':
		return "%Y-%m-%d"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	}
	return ""
}

func (d DateTime) textField(verb byte, local bool) (string, bool) {
	if long := TimeShorthand(verb); long != "" {
		return d.Strftime(long), true
	}
	if i := strings.IndexByte("aAbhBpPnt%", verb); i >= 0 {
		return d.Time.Format([...]string{"Mon", "Monday", "Jan", "Jan", "January", "PM", "pm", "\n", "\t", "%"}[i]), true
	}
	switch {
	case verb == 'f':
		return d.Time.Format(".000000")[1:], !local
	case verb == 's':
		return strconv.FormatInt(d.Time.Unix(), 10), local
	case verb != 'z' && verb != 'Z':
		return "", false
	case !d.Zoned:
		return "", true
	case verb == 'z':
		return d.Time.Format("-0700"), true
	case local:
		return d.Time.Format("MST"), true
	}
	return "UTC" + strings.TrimPrefix(d.Time.Format("-07:00"), "+00:00"), true
}

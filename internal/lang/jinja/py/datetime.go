package py

import (
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/purser-dev/purser/pkg/value"
)

// A DateTime is a datetime or a date. Unless it is Zoned, its Time is in UTC and stands for a wall clock.
type DateTime struct {
	Time     time.Time
	Zoned    bool
	dateOnly bool
}

// Type implements Value.
func (d DateTime) Type() string {
	if d.dateOnly {
		return "date"
	}
	return "datetime"
}

// flavour is equal for two values that can be compared and subtracted.
func (d DateTime) flavour() string { return fmt.Sprint(d.dateOnly, d.Zoned) }

func (d DateTime) String() string { return d.iso(" ") }

func (d DateTime) iso(separator string) string {
	date := d.Time.Format(time.DateOnly)
	if d.dateOnly {
		return date
	}
	layout := time.TimeOnly
	if d.Time.Nanosecond() != 0 {
		layout += ".000000"
	}
	if d.Zoned {
		layout += "-07:00"
	}
	return date + separator + d.Time.Format(layout)
}

func (d DateTime) tree() value.Value {
	if d.dateOnly {
		return value.NewDate(d.String())
	}
	return value.NewTimestamp(d.String())
}

// fields returns the names and values of the parts of d.
func (d DateTime) fields() ([]string, []int) {
	t, names := d.Time, []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
	if d.dateOnly {
		names = names[:3]
	}
	return names, []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

// Moment returns the time with those seven fields, from year to microsecond, if they are in range.
func Moment(f []int, zone *time.Location) time.Time {
	t := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone)
	if _, have := (DateTime{Time: t}).fields(); !slices.Equal(have, f) || f[0] < 1 || f[0] > 9999 {
		panic(Errorf("there is no such date or time"))
	}
	return t
}

// Attr implements Object.
func (d DateTime) Attr(name string) Value {
	names, fields := d.fields()
	if i := slices.Index(names, name); i >= 0 {
		return Int(fields[i])
	}
	weekday := Int(d.Time.Weekday()+6) % 7
	switch name {
	case "strftime":
		return &Func{name, func(a Args) Value { return Str(d.Strftime(Text(a.Bind(1, "format")[0]))) }}
	case "isoformat":
		return &Func{name, func(a Args) Value { return Str(d.iso(TextOr(a.Bind(0, "sep")[0], "T"))) }}
	case "weekday":
		return &Func{name, getter(func() Value { return weekday })}
	case "isoweekday":
		return &Func{name, getter(func() Value { return weekday + 1 })}
	case "replace":
		return &Func{name, func(a Args) Value {
			changed := slices.Clone(fields)
			for i, v := range a.Bind(0, names...) {
				changed[i] = IntOr(v, changed[i])
			}
			return DateTime{Moment(changed, d.Time.Location()), d.Zoned, d.dateOnly}
		}}
	}
	switch {
	case d.dateOnly:
	case name == "date":
		midnight := Moment(append(fields[:3], 0, 0, 0, 0), time.UTC)
		return &Func{name, getter(func() Value { return DateTime{Time: midnight, dateOnly: true} })}
	case name == "timestamp":
		return &Func{name, d.timestamp}
	default:
		unsupported(d, name, "astimezone combine dst fold now strptime time timetz tzinfo tzname utcfromtimestamp utcnow utcoffset utctimetuple")
	}
	return unsupported(d, name, "ctime fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar max min resolution timetuple today toordinal")
}

func (d DateTime) timestamp(a Args) Value {
	a.None()
	t := d.Time
	if !d.Zoned {
		_, f := d.fields()
		t = Moment(f, LocalZone(a))
	}
	return Arithmetic("/", Int(t.UnixMicro()), Int(1e6))
}

// LocalZone returns the machine's time zone, and reports that the call depends on it.
func LocalZone(a Args) *time.Location {
	a.Untracked("the local time zone")
	// Go silently takes UTC for what it cannot load, such as the POSIX rule CET-1.
	if zone := strings.TrimPrefix(os.Getenv("TZ"), ":"); time.Local.String() == "UTC" && !slices.Contains([]string{"", "UTC", "UTC0"}, zone) {
		panic(Errorf("the time zone %q in TZ is not supported", zone).WithHint("name an installed zone, such as Europe/Berlin"))
	}
	return time.Local
}

// A timeDelta is a difference of two times, in microseconds.
type timeDelta int64

const microsPerDay = 24 * 60 * 60 * 1e6

func (timeDelta) Type() string { return "timedelta" }

func (d timeDelta) parts() (days, seconds, micros int64) {
	rest := (d%microsPerDay + microsPerDay) % microsPerDay
	return int64((d - rest) / microsPerDay), int64(rest / 1e6), int64(rest % 1e6)
}

func (d timeDelta) String() string {
	days, seconds, micros := d.parts()
	s := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		s += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return s
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, s)
	}
	return fmt.Sprintf("%d days, %s", days, s)
}

func (d timeDelta) repr() string {
	var parts []string
	for _, name := range []string{"days", "seconds", "microseconds"} {
		if n := d.Attr(name); Truth(n) {
			parts = append(parts, name+"="+String(n))
		}
	}
	if parts == nil {
		return "datetime.timedelta(0)"
	}
	return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
}

func (d timeDelta) Attr(name string) Value {
	switch days, seconds, micros := d.parts(); name {
	case "days":
		return Int(days)
	case "seconds":
		return Int(seconds)
	case "microseconds":
		return Int(micros)
	case "total_seconds":
		return &Func{name, getter(func() Value { return Arithmetic("/", Int(d), Int(1e6)) })}
	}
	return unsupported(d, name, "max min resolution")
}

// timeArithmetic returns nil unless the operands are times or differences that fit the operator.
func timeArithmetic(op string, a, b Value) Value {
	if _, deltaLast := b.(timeDelta); !deltaLast && op == "+" || op == "*" && IsInteger(a) {
		a, b = b, a
	}
	delta, byDelta := b.(timeDelta)
	switch x := a.(type) {
	case DateTime:
		if y, ok := b.(DateTime); ok && op == "-" && x.flavour() == y.flavour() {
			return timeDelta(x.Time.UnixMicro() - y.Time.UnixMicro())
		}
		if byDelta && (op == "+" || op == "-") {
			return x.shift(op, delta)
		}
	case timeDelta:
		switch {
		case byDelta && (op == "/" || op == "//"):
			return Arithmetic(op, Int(x), Int(delta))
		case byDelta && (op == "+" || op == "-" || op == "%"):
			return timeDelta(Index(Arithmetic(op, Int(x), Int(delta))))
		case IsInteger(b) && (op == "*" || op == "//"):
			return timeDelta(Index(Arithmetic(op, Int(x), b)))
		case IsInteger(b) && op == "/" && Truth(b):
			return timeDelta(nearestEven(new(big.Rat).SetFrac(Big(Int(x)), Big(b))).Int64())
		}
	}
	return nil
}

func (d DateTime) shift(op string, delta timeDelta) DateTime {
	if days, _, _ := delta.parts(); d.dateOnly {
		delta = timeDelta(days * microsPerDay)
	}
	micros := Index(Arithmetic(op, Int(d.Time.UnixMicro()), Int(delta)))
	d.Time = time.UnixMicro(int64(micros)).In(d.Time.Location())
	_, fields := d.fields()
	d.Time = Moment(fields, d.Time.Location())
	return d
}

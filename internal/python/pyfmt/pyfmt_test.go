package pyfmt

import (
	"math"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func TestReprIsPythons(t *testing.T) {
	for want, v := range map[string]value.Value{
		"2.0": value.NewFloat(2), "1e-05": value.NewFloat(1e-5), "0.0001": value.NewFloat(1e-4), "1e+16": value.NewFloat(1e16),
		"-0.0": value.NewFloat(math.Copysign(0, -1)), "-inf": value.NewFloat(math.Inf(-1)),
		`"it's"`: value.NewString("it's"), `'\'"'`: value.NewString(`'"`), `'é\xa0\u200b\n'`: value.NewString("é\u00a0\u200b\n"),
		`b'a\xff'`:                  value.NewBytes([]byte("a\xff")),
		"{'z': [1, True, None]}":    value.NewMap(value.Field("z", value.NewList(value.NewInt(1), value.NewBool(true), value.Value{}))),
		`'\\\t\r\x00\U000e0001'`:    value.NewString("\\\t\r\x00\U000e0001"),
		"datetime.date(2024, 5, 6)": value.NewDate("2024-05-06"),

		"datetime.datetime(2024, 5, 6, 7, 8)": value.NewTimestamp("2024-05-06 07:08:00"),

		"datetime.datetime(2024, 5, 6, 7, 8, 0, 250000, tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=68400)))": value.NewTimestamp("2024-05-06 07:08:00.250000-05:00"),
	} {
		if got := Repr(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, fits := ReprWithin(v, len(want)); got != want || !fits {
			t.Errorf("within its own length, %s is %q", want, got)
		}
		if _, fits := ReprWithin(v, len(want)-1); fits {
			t.Errorf("%s fits in less than its length", want)
		}
	}
}

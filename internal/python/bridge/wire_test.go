package bridge

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// No two of these are equal in Python, so any of them can share a mapping as keys.
func scalars() []value.Value {
	return []value.Value{
		{}, value.NewBool(true), value.NewBool(false), value.NewInt(80), value.NewInt(math.MinInt64),
		value.NewBigInt(new(big.Int).Lsh(big.NewInt(1), 100)),
		value.NewFloat(2), value.NewFloat(1e-7), value.NewFloat(1e22), value.NewFloat(math.Inf(-1)), value.NewFloat(math.NaN()),
		value.NewString(""), value.NewString("80"), value.NewString(tagKey), value.NewString("é\n\r\u2028\"😀"),
		value.NewBytes([]byte{0, 0xff}), value.NewDate("2024-05-06"),
		value.NewTimestamp("2024-05-06 07:08:09"), value.NewTimestamp("2024-05-06 07:08:09.250000+02:00"),
	}
}

func randomValue(random *rand.Rand, depth int) value.Value {
	all := scalars()
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	if depth == 0 || random.IntN(4) == 0 {
		return all[0]
	}
	var items []value.Value
	var entries []value.Entry
	for _, key := range all[:random.IntN(4)] {
		child := randomValue(random, depth-1)
		items, entries = append(items, child), append(entries, value.Entry{Key: key, Value: child})
	}
	if random.IntN(2) == 0 {
		return value.NewList(items...)
	}
	return value.NewMap(entries...)
}

func TestValuesCrossUnchanged(t *testing.T) {
	_, run := component(t, "def main(value): return [value, repr(value)]")
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		sent := randomValue(random, 4)
		got, err := run(sent)
		if err != nil {
			t.Fatal(err)
		}
		want := pyfmt.Repr(sent)
		if back, seen := pyfmt.Repr(Item(got, 0)), Item(got, 1).Text(); back != want || seen != want {
			t.Fatalf("sent %s\nPython saw %s\nand returned %s", want, seen, back)
		}
	}
}

func TestPythonValues(t *testing.T) {
	_, run := component(t, `
import collections, enum
class Colour(str, enum.Enum):
    RED = "red"
loop = []
loop.append(loop)
def main(expression): return eval(expression)
`)
	for expression, want := range map[string]string{
		`(1, {"k": 2}.keys(), (x for x in "ab"))`:       `[1, ['k'], ['a', 'b']]`,
		`collections.OrderedDict(z=Colour.RED, a=-0.0)`: `{'z': 'red', 'a': -0.0}`,
		`{Colour.RED: enum.IntEnum("N", "one").one}`:    `{'red': 1}`,
		`{"f": [0, {"g": {1}}]}`:                        `purser cannot take a value of type set, at ['f'][1]['g']`,
		`{(1, 2): 3}`:                                   `purser cannot take a key of type tuple`,
		`loop`:                                          `purser cannot take a value that contains itself`,
		`"\ud800"`:                                      `UnicodeEncodeError`,
	} {
		result, err := run(value.NewString(expression))
		got := pyfmt.Repr(result)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.0]}`, `{"\u0000":["pairs",[[1,{"\u0000":["bytes","00"]}],[]]]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		message, err := decode(line)
		if err == nil && message.Pos().Line != 0 {
			t.Errorf("a position in the line escaped: %v", message.Pos())
		}
	})
}

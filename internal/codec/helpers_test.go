package codec

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func mustYAML(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := ReadYAML([]byte(text), ReadOptions{File: "f.yml"})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return v
}

func mustJSON(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := ReadJSON([]byte(text), ReadOptions{})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return v
}

func asJSON(t testing.TB, v value.Value) string {
	t.Helper()
	text, err := AppendJSON(nil, JSONStyle{OneLine: true}, v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// decoded is what encoding/json makes of a text, for comparison with other libraries' results.
func decoded(t testing.TB, text []byte) (result any) {
	t.Helper()
	if err := json.Unmarshal(text, &result); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

func awkwardStrings(t testing.TB) (all []string) {
	t.Helper()
	data, err := os.ReadFile("../../cmd/purser/testdata/strings-that-must-stay-strings.json")
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func randomText(r *rand.Rand, parts []string, most int) string {
	var b strings.Builder
	for range r.IntN(most + 1) {
		b.WriteString(parts[r.IntN(len(parts))])
	}
	return b.String()
}

var numberParts = strings.Split("0|1|7|8|_|.|:|-|+|e|E|x|X|b|o|30|60|f|2001-12-14|2001-1-2|T| |10:20:30|3:4:5|Z|.inf|.NaN|+02|y", "|")

var textParts = []string{
	"a", "word", "a-longer-word", " ", " ", " ", "\n", "\n\n", "'", ":", "  ", "#", `"`, `\`, "-", "?", "[", ",", "---",
	"é", "\t", "\r", "😀", "\u2028", "\u0085", "\x00", "\x7f", "\ufeff",
}

func randomString(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return randomText(r, numberParts, 4)
	}
	return randomText(r, textParts[:5+r.IntN(len(textParts)-4)], 1<<r.IntN(7))
}

func randomTree(r *rand.Rand, depth int, nulls bool) value.Value {
	switch kind := r.IntN(12); {
	case depth > 0 && kind < 3:
		items := make([]value.Value, r.IntN(4))
		for i := range items {
			items[i] = randomTree(r, depth-1, nulls)
		}
		return value.NewList(items...)
	case depth > 0 && kind < 7:
		v := value.NewMap()
		for range r.IntN(4) {
			v = v.With(randomString(r), randomTree(r, depth-1, nulls))
		}
		return v
	case kind == 7:
		return []value.Value{value.NewBool(true), value.NewInt(r.Int64N(2000) - 1000), value.NewFloat(r.Float64() / 1e3)}[r.IntN(3)]
	case kind == 8 && nulls:
		return value.Value{}
	}
	return value.NewString(randomString(r))
}

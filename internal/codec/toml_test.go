package codec

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/purser-dev/purser/pkg/value"
)

func TestAppendTOML(t *testing.T) {
	for _, c := range [][3]string{
		{"control characters", `a: "\x01\x7f\xa0\xad"`, `a = "\u0001\u007f\u00a0\u00ad"` + "\n"},
		{"a backslash before x", `a: 'C:\xampp'`, `a = "C:\\xampp"` + "\n"},
		{"a key that ends in a newline", `"a\n": 1`, `"a\n" = 1` + "\n"},
		{"a table in a nested array", "a: [[{b: 1, c: ~, d: {}}]]", "a = [ [ { b = 1, d = {} },],]\n"},
		{"a mixed array", "a: [{b: 1}, 2]", "a = [ { b = 1 }, 2,]\n"},
		{"an empty table in an element", "a: [{b: {}, c: 1}]", "[[a]]\nc = 1\n\n[a.b]\n"},
		{"numbers and times", "a: [1.0e-5, 1.0e+16, 2.0, -.inf, 2024-05-06, 2024-05-06 07:08:09Z]", "a = [ 1e-5, 1e+16, 2.0, -inf, 2024-05-06, 2024-05-06T07:08:09Z,]\n"},
		{"levels, in the order given", "{z: {x: {k: 1}, k: 2}, a: {k: 3}, n: ~, k: 4}", "k = 4\n\n[z]\nk = 2\n\n[a]\nk = 3\n\n[z.x]\nk = 1\n"},
	} {
		if got, err := AppendTOML(nil, mustYAML(t, c[1]), true); err != nil || string(got) != c[2] {
			t.Errorf("%s: got %q, %v; want %q", c[0], got, err, c[2])
		}
	}
}

func TestWhatTOMLCannotHold(t *testing.T) {
	for text, want := range map[string]string{"a: {b: [1, ~]}": "null in the array a.b", "[1]": "needs a mapping", "a: !!binary aGk=": "binary"} {
		if _, err := AppendTOML(nil, mustYAML(t, text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestRandomTOMLReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 3000 {
		v := value.NewMap(value.Field(randomString(r), randomTree(r, 5, false)))
		text, err := AppendTOML(nil, v, false)
		var tree map[string]any
		if err == nil {
			err = toml.Unmarshal(text, &tree)
		}
		got, _ := json.Marshal(tree)
		if err != nil || !reflect.DeepEqual(decoded(t, got), decoded(t, []byte(asJSON(t, v)))) {
			t.Fatalf("%s\nreads as %s, not %s: %v", text, got, asJSON(t, v), err)
		}
	}
}

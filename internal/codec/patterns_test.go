package codec

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func TestMatchersAgreeWithTheirPatterns(t *testing.T) {
	whole := func(pattern string) func(string) bool { return regexp.MustCompile("^(" + pattern + ")$").MatchString }
	kinds := map[value.Kind]func(string) bool{
		value.Int: whole(`[-+]?(0b[01_]+|0o?[0-7_]+|0|[1-9][0-9_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(:[0-5]?[0-9])+)`),
		value.Float: whole(`[-+]?[0-9][0-9_]*\.[0-9_]*([eE][-+][0-9]+)?|\.[0-9][0-9_]*([eE][-+][0-9]+)?|` +
			`[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)`),
		value.Date:      whole(`\d{4}-\d\d-\d\d`),
		value.Timestamp: whole(`\d{4}-\d\d?-\d\d?([Tt]| +)\d\d?:\d\d:\d\d(\.\d*)?( *(Z|[-+]\d\d?(:\d\d)?))?`),
	}
	number := whole(`[-+]?(0[bBoOxX][-+]?[0-9a-fA-F]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)`)
	other := whole(`[yYnN]|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?|\d{4}-\d\d?-\d\d?(([Tt]| +)\d\d?:\d\d?:\d.*)?`)
	r := rand.New(rand.NewPCG(1, 1))
	all := awkwardStrings(t)
	for range 50_000 {
		all = append(all, randomText(r, numberParts, 5))
	}
	for _, s := range all {
		for kind, matches := range kinds {
			if got := plainKind(s); (got == kind) != matches(s) {
				t.Fatalf("%q is a %s, and the pattern of a %s says %v", s, got, kind, matches(s))
			}
		}
		want := other(s) || !strings.HasPrefix(s, "_") && number(strings.ReplaceAll(s, "_", ""))
		if othersMisread(s) != want {
			t.Fatalf("othersMisread(%q) is not %v", s, want)
		}
	}
}

func TestLosesSpelling(t *testing.T) {
	for want, texts := range map[bool]string{
		true:  "[1.10, 0022, 12:30, NO, on, 0x10, 1_000, +1]",
		false: "[1.1, 22, 0, -3, false, True, ~, null, '1.10', text, 2.0, .inf, 2024-05-06, 2024-05-06T07:08:09Z]",
	} {
		for i, v := range mustYAML(t, texts).Items() {
			if LosesSpelling(v) != want {
				t.Errorf("item %d of %s: want %v", i, texts, want)
			}
		}
	}
}

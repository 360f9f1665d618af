package codec

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

func (o *outline) String() string {
	var b strings.Builder
	for i := range o.nodes {
		n := o.nodes[i]
		fmt.Fprintf(&b, "%d:%d kind %d style %d %v %v ", n.line, n.column, n.kind, n.style, n.brackets, o.propertiesOf(i))
		if n.kind == scalarNode || n.kind == aliasNode {
			fmt.Fprintf(&b, "%q\n", o.content(&n))
		} else {
			fmt.Fprintln(&b, n.size)
		}
	}
	return b.String()
}

// checkScan compares the scanner with yaml.v3, and reports whether it took the text.
func checkScan(t *testing.T, text string) bool {
	t.Helper()
	got, ok := scan(text)
	if !ok {
		return false
	}
	want, failure := parseMasked(text)
	switch {
	case failure == nil && got.String() != want.String():
		t.Fatalf("%q\n got:\n%s\nwant:\n%s", text, got, want)
	case failure == nil, checkLimits(got, ReadOptions{}) != nil: // an unknown anchor
	case strings.ContainsAny(text, "|>") && strings.Contains(text, " \t"): // not every opening tab can be masked
	default:
		t.Fatalf("%q was scanned, and yaml.v3 says: %v", text, failure.explain(ReadOptions{}))
	}
	return true
}

var syntaxParts = []string{
	"a", "key: ", "k:", "\n", "\n", "\n  ", "\n  ", "\n    ", "\n ", " ", "- ", "- ", "b c", "# note", " #", "'x'", `"y"`, "[", "]", "{", "}", ", ", ",",
	"|\n", ">\n", "|-", ">+", "|2", "&n ", "*n", "!!str ", "!t", "? ", ": ", ":", "-", "?", "'", "''", `"`, `\`, `\n`, `\u00e9`, `\/`, `\ud83d\udd25`,
	"\t", "é", "\r\n", "---", "\n---\n", "\n...\n", "<<", "%", "\n\n",
}

func TestScannerAgreesWithYAMLv3(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	taken := 0
	for range 40_000 {
		if checkScan(t, randomText(r, syntaxParts[:12+r.IntN(len(syntaxParts)-11)], 14)) {
			taken++
		}
	}
	if taken < 10_000 {
		t.Errorf("only %d texts were scanned", taken)
	}
	for range 1500 {
		style := YAMLStyle{Indent: r.IntN(10), FlatLists: r.IntN(2) == 0, Multiline: Multiline(r.IntN(4)), NullAsEmpty: r.IntN(4) == 0}
		text := string(AppendYAML(nil, style, randomTree(r, 4, true), randomTree(r, 2, true)))
		if !checkScan(t, text) {
			t.Fatalf("the scanner gave up on\n%s", text)
		}
		at := r.IntN(len(text))
		checkScan(t, text[:at]+randomText(r, syntaxParts, 2)+text[min(at+r.IntN(3), len(text)):])
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range readCases {
		f.Add(c[0])
	}
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Add(string(AppendYAML(nil, YAMLStyle{Multiline: Folded}, manifests(f, 1))))
	f.Fuzz(func(t *testing.T, text string) { checkScan(t, text) })
}

// BenchmarkLargeYAML reports all that is allocated, as a multiple of the text's size.
func BenchmarkLargeYAML(b *testing.B) {
	var keys strings.Builder
	for i := range 1_500_000 {
		fmt.Fprintf(&keys, "key%d: value%[1]d\n", i)
	}
	for name, text := range map[string]string{
		"manifests":      string(AppendYAML(nil, YAMLStyle{}, manifests(b, 50_000).Items()...)),
		"keys":           keys.String(),
		"past the limit": listOf(16_000_000, "1"),
	} {
		b.Run(name, func(b *testing.B) {
			data := []byte(text)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				if _, err := ReadYAMLStream(data, ReadOptions{}); (err != nil) != (name == "past the limit") {
					b.Fatal(err)
				}
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N*len(data)), "times")
		})
	}
}

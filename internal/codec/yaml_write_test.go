package codec

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/pkg/value"
)

func TestAppendYAML(t *testing.T) {
	long := strings.Repeat("word ", 20) + "end"
	for _, c := range []struct {
		name       string
		style      YAMLStyle
		in, output string
	}{
		{"safe quotes", YAMLStyle{}, "[y, '1e3', '08', 'yes', x]", "- \"y\"\n- \"1e3\"\n- \"08\"\n- 'yes'\n- x\n"},
		{"Kapitan's quotes", YAMLStyle{Quoting: Kapitan}, "[y, '1e3', '08', 'yes']", "- y\n- 1e3\n- 08\n- 'yes'\n"},
		{"bare stays bare", YAMLStyle{KeepBare: true}, "[1e+06, '1e+06']", "- 1e+06\n- \"1e+06\"\n"},
		{"wide indent", YAMLStyle{Indent: 4}, "a: [{b: 1, c: [[]]}, 2]", "a:\n    -   b: 1\n        c:\n            - []\n    - 2\n"},
		{"flat lists", YAMLStyle{FlatLists: true}, "{a: [[1]], '': [2]}", "? ''\n: - 2\na:\n- - 1\n"},
		{"width", YAMLStyle{Width: 10000}, "a: " + long, "a: " + long + "\n"},
		{"explicit start", YAMLStyle{ExplicitStart: true}, "a: 1", "---\na: 1\n"},
		{"integer keys", YAMLStyle{}, "{10: a, 9: b, 1.5: c}", "1.5: c\n9: b\n10: a\n"},
		{"keys that do not compare", YAMLStyle{}, "{b: 1, 2: 1, a: 1}", "b: 1\n2: 1\na: 1\n"},
		{"other types", YAMLStyle{}, "[2024-05-06, 2024-05-06T07:08:09Z, 1.0e+16, .inf, !!binary aGk=, !!binary '']",
			"- 2024-05-06\n- 2024-05-06 07:08:09+00:00\n- 1.0e+16\n- .inf\n- !!binary |\n  aGk=\n- !!binary \"\"\n"},
		{"quoted lines", YAMLStyle{}, `a: "x\ny\n"`, "a: 'x\n\n  y\n\n  '\n"},
		{"open end", YAMLStyle{Multiline: Literal}, `a: "\nx\n\n"`, "a: |2+\n\n  x\n\n...\n"},
		{"a line that starts with a space is not folded", YAMLStyle{Multiline: Folded}, `"a\n ` + long + `"`, ">-\n  a\n   " + long + "\n"},
		{"a null first document stays", YAMLStyle{NullAsEmpty: true}, "~", "---\n...\n"},
	} {
		if got := string(AppendYAML([]byte("#"), c.style, mustYAML(t, c.in))); got != "#"+c.output {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got[1:], c.output)
		}
	}
}

func TestNullFirstDocumentIsKept(t *testing.T) {
	if got := string(AppendYAML(nil, YAMLStyle{NullAsEmpty: true}, value.Value{}, mustYAML(t, "a: 1"))); got != "---\n---\na: 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestUnknownStylesAreRefused(t *testing.T) {
	style, known := ParseMultiline("folded")
	_, badStyle := ParseMultiline("foldd")
	if style != Folded || !known || badStyle {
		t.Error(style, known, badStyle)
	}
}

func TestAnchors(t *testing.T) {
	a, b, empty, unmarked := Shared(mustYAML(t, "{k: 1}")), Shared(mustYAML(t, "[2]")), Shared(value.NewList()), mustYAML(t, "[3]")
	v := value.NewMap(value.Field("z", value.NewList(a, b, a, empty, empty, unmarked, unmarked)), value.Field("b", b))
	const want = "b: &id001\n- 2\nz:\n- &id002\n  k: 1\n- *id001\n- *id002\n- &id003 []\n- *id003\n- - 3\n- - 3\n"
	if got := string(AppendYAML(nil, YAMLStyle{FlatLists: true, Anchors: true}, v)); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := string(AppendYAML(nil, YAMLStyle{}, v)); strings.Contains(got, "&") {
		t.Errorf("anchors that were not asked for:\n%s", got)
	}
}

// checkReadsBack writes v, and reads it with our reader, kubectl's and yaml.v3.
func checkReadsBack(t *testing.T, style YAMLStyle, v value.Value) {
	t.Helper()
	text, want := AppendYAML(nil, style, v), asJSON(t, v)
	if got := asJSON(t, mustYAML(t, string(text))); got != want {
		t.Fatalf("%+v wrote\n%s\nwhich reads as %s, not %s", style, text, got, want)
	}
	viaKubectl, err := k8syaml.YAMLToJSON(text)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	viaV3, err := json.Marshal(tree)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	for _, got := range [][]byte{viaKubectl, viaV3} {
		if !reflect.DeepEqual(decoded(t, got), decoded(t, []byte(want))) {
			t.Fatalf("%+v wrote\n%s\nwhich another reader takes for %s, not %s", style, text, got, want)
		}
	}
}

func TestRandomTreesReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		style := YAMLStyle{Indent: r.IntN(10), FlatLists: r.IntN(2) == 0, Multiline: Multiline(r.IntN(4)), NullAsEmpty: r.IntN(4) == 0}
		checkReadsBack(t, style, randomTree(r, 4, true))
	}
}

// PyYAML folds twice here, which leaves a stray backslash.
func TestFoldingBeyondTheWidthReadsBack(t *testing.T) {
	v := value.NewString("é é é a\tb c")
	for range 12 {
		v = value.NewList(v)
	}
	checkReadsBack(t, YAMLStyle{Indent: 9}, v)
}

func FuzzAppendYAML(f *testing.F) {
	for i, s := range append(textParts, numberParts...) {
		f.Add(s, strings.Repeat(s+" word", 20), uint8(i))
	}
	f.Fuzz(func(t *testing.T, key, text string, layout uint8) {
		if !utf8.ValidString(key) || !utf8.ValidString(text) {
			return
		}
		style := YAMLStyle{Multiline: Multiline(layout & 3), FlatLists: layout&4 != 0, Indent: int(layout >> 4)}
		s := value.NewString(text)
		checkReadsBack(t, style, s)
		checkReadsBack(t, style, value.NewMap(value.Field(key, value.NewList(s, value.NewMap(value.Field(text, s))))))
	})
}

func manifests(t testing.TB, count int) value.Value {
	t.Helper()
	items := make([]value.Value, count)
	for i := range items {
		items[i] = mustJSON(t, `{"apiVersion": "apps/v1", "kind": "Deployment",
			"metadata": {"annotations": {"note": "`+strings.Repeat("some words ", 12)+`end"}, "labels": {"app": "web", "version": "1.10"}},
			"spec": {"containers": [{"args": ["--port", "8080"], "env": [{"name": "CONF", "value": "a: 1\nb: 2\n"}],
			"image": "registry.example.com/web:1.2.3", "ports": [{"containerPort": 8080}]}], "paused": false, "replicas": 3}}`)
	}
	return value.NewList(items...)
}

func TestWritersDoNotAllocate(t *testing.T) {
	v, buffer := manifests(t, 10), make([]byte, 0, 1<<16)
	if n := testing.AllocsPerRun(5, func() {
		AppendYAML(buffer, YAMLStyle{Multiline: Literal}, v)
		_, _ = AppendJSON(buffer, JSONStyle{Indent: 2}, v)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAppendYAML(b *testing.B) {
	v := manifests(b, 100)
	var out []byte
	b.ReportAllocs()
	for b.Loop() {
		out = AppendYAML(out[:0], YAMLStyle{Multiline: Literal}, v.Items()...)
	}
	b.SetBytes(int64(len(out)))
}

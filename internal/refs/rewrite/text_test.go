package rewrite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

const pod = "apiVersion: v1\nkind: Pod\n"

// In these texts, @ stands for the tag.
var textCases = []struct{ file, text, value, want string }{
	{"f.yml", `a: "@" # kept`, `say "hi"\`, `a: "say \"hi\"\\" # kept`},
	{"f.yml", "a: '@ and @'", "it's", "a: 'it''s and it''s'"},
	{"f.yml", "a: 'it''s @'  # c", "1\n2", `a: "it's 1\n2"  # c`},
	{"f.yml", `a: "\u00e9\/ @"`, "é", `a: "\u00e9\/ é"`},
	{"f.yml", "a: @", "3", "a: 3"},
	{"f.yml", "a: @", "", `a: ""`},
	{"f.yml", "a: @", "b: c #d", `a: "b: c #d"`},
	{"f.yml", "a: @", "[1, 2]", `a: "[1, 2]"`},
	{"f.yml", "a: @\nb: 1", "x\nc: 2", "a: \"x\\nc: 2\"\nb: 1"},
	{"f.yml", "é: {ü: x@, b: [@]}", "1,2", `é: {ü: "x1,2", b: ["1,2"]}`},
	{"f.yml", "a: [@, @]\nb: @", "http://x?y", "a: [\"http://x?y\", \"http://x?y\"]\nb: http://x?y"},
	{"f.yml", "a: one\n  @ two # c", "x", "a: one\n  x two # c"},
	{"f.yml", "a: one\n  @ two # c", "#", `a: "one # two" # c`},
	{"f.yml", "@: 1", "<<", `"<<": 1`},
	{"f.yml", "a: &x !Ref @\nb: *x", "*y", "a: &x !Ref \"*y\"\nb: *x"},
	{"f.yml", "a: 1 # @\n", "x\nb: 2", "a: 1 # x\\nb: 2\n"},
	{"f.yml", "\ufeffa: @\r\n---\r\nb: |\r\n  @\r\n", "1\n2", "\ufeffa: \"1\\n2\"\r\n---\r\nb: |\r\n  1\r\n  2\r\n"},
	{"f.yml", "a: | # c\n    k=@\n    z\n\nb: 1", "1\n\n2", "a: | # c\n    k=1\n\n    2\n    z\n\nb: 1"},
	{"f.yml", "a: |-\n  @\n\nb: 1", "pem\n", "a: |\n  pem\n\nb: 1"},
	{"f.yml", "a: |\n  @\nb: 1", "pem\n", "a: |+\n  pem\n\nb: 1"},
	{"f.yml", "a: >\n  x\n  @\n", "1\n2", "a: >\n  x\n  1\n\n  2\n"},
	{"f.yml", "a: | # c\n  @\nb: 1", "\x1b", "a: \"\\u001b\\n\" # c\nb: 1"},
	{"f.yml", pod + "metadata: {labels: {a: @, b: v@}}\nn: @", "1", pod + `metadata: {labels: {a: "1", b: v1}}` + "\nn: 1"},
	{"f.yml", pod + "nodeSelector: {a: @, b: 2}", "$X", pod + `nodeSelector: {a: "$X", b: 2}`},
	{"f.yml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  a.yml: |\n    k: @ # c\n  b.json: \"{\\\"\\u006b\\\": @}\"\n  c: |\n    k: @\n", "x: y",
		"apiVersion: v1\nkind: ConfigMap\ndata:\n  a.yml: |\n    k: \"x: y\" # c\n  b.json: \"{\\\"\\u006b\\\": \\\"x: y\\\"}\"\n  c: |\n    k: x: y\n"},
	{"f.yml", "kind: Secret\ndata:\n  a: '" + b64("?{env:x}") + "' # c\n  b: YWJj\n", "pw", "kind: Secret\ndata:\n  a: '" + b64("pw") + "' # c\n  b: YWJj\n"},
	{"f.yml", "kind: Secret\ndata: {a: " + b64("?{env:x}") + "}", "\xd7m\xf8", "kind: Secret\ndata: {a: \"1234\"}"},

	{"f.json", `{"a": "\u00e9 @", "@": @ }`, "x\"\n", `{"a": "\u00e9 x\"\n", "x\"\n": "x\"\n" }`},
	{"f.json", `[@, "@", @.5]`, "3", `[3, "3", 3.5]`},
	{"f.json", `[@]`, `1, 2`, `["1, 2"]`},
	{"f.json", `[@]`, `NaN`, `["NaN"]`},
	{"f.json", `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": @}, "b": @}`, "true", `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "true"}, "b": true}`},
	{"f.json", `{"kind":"Secret","data":{"a":"` + b64("?{env:x}") + `"}}`, "pw", `{"kind":"Secret","data":{"a":"` + b64("pw") + `"}}`},

	{"f.txt", "a: @", "b: c", "a: b: c"},
	{"f.yml", "a: b: @", "c d", "a: b: c d"},
	{"f.yaml.j2", "a: @", "b: c", `a: "b: c"`},
	{"f.yml", "a: |\n  {\"k\": \"@\"}\n", `"`, "a: |\n  {\"k\": \"\\\"\"}\n"},
	{"f.toml", `a = "@"`, `"`, `a = "\""`},
	{"f.tf", `a = "@"`, `${"`, `a = "$${\""`},
	{"f.tf.json", `{"variable": {"v": {"default": "@"}}, "locals": {"@": "@"}}`, `%{`, `{"variable": {"v": {"default": "%{"}}, "locals": {"%%{": "%%{"}}`},
	{"run", "#!/usr/bin/env bash\nA=@", "a; b", "#!/usr/bin/env bash\nA='a; b'"},
	{"config", `{"a": "@"}`, `"`, `{"a": "\""}`},
}

func withTag(text string) string { return strings.ReplaceAll(text, "@", "?{env:x}") }

func TestText(t *testing.T) {
	for _, c := range textCases {
		f := newFixture(session.Options{}, variables{"x": c.value})
		if got, err := f.Text(t.Context(), c.file, withTag(c.text), AllTags); err != nil || got != c.want {
			t.Errorf("%q with %q:\n got %q, %v\nwant %q", c.text, c.value, got, err, c.want)
		}
		want := strings.ReplaceAll(strings.ReplaceAll(c.text, "@", c.value), b64("?{env:x}"), b64(c.value))
		f.Quoting = codec.Kapitan
		if got, err := f.Text(t.Context(), c.file, withTag(c.text), AllTags); err != nil || strings.ReplaceAll(got, `"1234"`, "1234") != want {
			t.Errorf("%q with %q, as Kapitan:\n got %q, %v\nwant %q", c.text, c.value, got, err, want)
		}
	}
}

func TestTextErrors(t *testing.T) {
	for _, c := range []struct{ file, text, value, want string }{
		{"f.yml", "hunter2: 1\n@: 2", "hunter2", "f.yml: the keys on lines 1 and 2 are equal"},
		{"f.json", "{\"@\": 1,\n\"@\": 2}", "hunter2", "f.json: the keys on lines 1 and 2 are equal"},
		{"f.yml", "@: 1", strings.Repeat("hunter2", 200), "cannot stand where its tag does"},
		{"f.yml", "a: @", "hunter2\xff", "not UTF-8"},
		{"f.yml", "a: b: @", "hunter2'", "f.yml: the value of ?{env:x} has characters that are special"},
		{"f.json", `{a: "@"}`, `hunter2"`, "does not parse"},
		{"f.toml", `a = '@'`, `hunter2'`, "f.toml: the value of ?{env:x} has characters that are special in TOML's single quotes"},
	} {
		_, err := newFixture(session.Options{}, variables{"x": c.value}).Text(t.Context(), c.file, withTag(c.text), AllTags)
		if err == nil {
			t.Fatalf("%q: no error", c.text)
		}
		expectParts(t, err.Error(), c.want, "!hunter2")
	}
}

func TestManifests(t *testing.T) {
	secret := "kind: Secret\ndata: {a: " + b64("?{env:x}") + "}\n"
	for text, want := range map[string]string{
		"---\n" + pod + "a: @\n---\n":                 "---\n" + pod + "a: \"b: c\"\n---\n",
		pod + "a: @\n---\nb: 1\n":                     pod + "a: \"b: c\"\n---\nb: 1\n",
		`{"apiVersion": "v1", "kind": "Pod", "a": @}`: `{"apiVersion": "v1", "kind": "Pod", "a": "b: c"}`,
		secret + "# @":                                "kind: Secret\ndata: {a: " + b64("b: c") + "}\n# b: c",
		`["@"]`:                                       `["b: c"]`,
		"- @":                                         `- "b: c"`,
		"#!/bin/sh\necho: @":                          "#!/bin/sh\necho: 'b: c'",
		"kind=@":                                      "kind=b: c",
	} {
		if got, err := newFixture(session.Options{}, variables{"x": "b: c"}).Manifests(t.Context(), withTag(text)); err != nil || got != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestEqualStringsFarOutOnALine(t *testing.T) {
	object := func(kind string) string { return `{"kind":"` + kind + `","data":{"a":"` + b64("?{env:x}") + `"}}` }
	start := `["` + strings.Repeat("x", 70_000) + `",` + object("Secret") + ","
	f := newFixture(session.Options{}, variables{"x": "pw"})
	if got, err := f.Manifests(t.Context(), start+object("Secret")+"]"); err != nil || strings.Count(got, b64("pw")) != 2 {
		t.Errorf("two Secrets: %v", err)
	}
	if _, err := f.Manifests(t.Context(), start+object("ConfigMap")+"]"); err == nil {
		t.Error("a Secret was not told from a ConfigMap, and there is no error")
	}
}

func TestTagsThatStayCanBeRevealedLater(t *testing.T) {
	o := withRefs(t)
	const text = pod + "a: ?<base64:pin>\nb: ?{env:x} ?{base64:pin}\nc: '?{plain:motto}/?{base64:pin}'\n"
	compiled, err := newFixture(o, variables{"x": "#"}).Text(t.Context(), "f.yml", text, AllTags)
	if err != nil {
		t.Fatal(err)
	}
	expectParts(t, compiled, "a: ?{base64:pin:", `b: "# ?{base64:pin:`, "c: 'a: b/?{base64:pin:")
	o.Reveal = session.RevealAll
	revealed, err := newFixture(o, nil).Manifests(t.Context(), compiled)
	if want := pod + `a: "it's: \"12\""` + "\n" + `b: "# it's: \"12\""` + "\n" + `c: 'a: b/it''s: "12"'` + "\n"; err != nil || revealed != want {
		t.Errorf("got %s, %v", revealed, err)
	}
}

var scalarKinds = []string{
	"a: @\nz: end\n", "a: x@y @\n", "- @\n- end\n", "@\n", "a: one\n  @\n\n  two @\nz: end\n", "x\n@\n",
	"a: '@'\n", "a: 'it''s @\n  @ x'\n", "a: \"@\"\n", "a: \"\\t@\n  @\\\n  x\"\n", "\"x\n@\"\n",
	"a: |\n  @\nz: end\n", "a: |-\n  x\n  @\n\n # c\nz: end\n", "a: |+\n  @ @\n\n\nz: end\n", "- a: |2\n      x @\n    @\n  z: end\n", "a: |\n  @", "|\n @\n",
	"a: >\n  @\nz: end\n", "a: >- # @\n  x\n  @ y\n\n   @\n  z\nz: end\n", "a:\n- >+\n\n  @\n\n",
	"a: [@, x@, {k: @}, @ ]\n", "{@: 1, é: '@'}\n", "@: 1\n", "? @\n: @\n", "'k@': 1 # @\n# @\nz: end\n",
	"a: @\n  \t\nb:\n|\n @\n", "é日: &n !!str # c\n  @\nb: *n\n", "a: @\n---\n- @\n...\n",
}

var valueParts = []string{
	"a", "word", "1", " ", "\n", "\n", ": ", ":", " #", "#", "'", `"`, `\`, "-", "- ", "?", ",", "[", "]", "{", "}", "&", "*", "!", "|", ">",
	"%", "---", "...", "<<", "é", "😀", "\t", "\r", "\r\n", "\x00", "\u0085", "\u2028", "\u00a0", "\ufeff", "\U000f0000",
}

func randomValue(r *rand.Rand) (text string) {
	for range r.IntN(6) {
		text += valueParts[r.IntN(6+r.IntN(len(valueParts)-5))]
	}
	return text
}

// content reads YAML with every scalar as text, and with old replaced in each. It reports false for what is not plain data.
func content(text, old, replacement string) (string, bool) {
	documents, err := codec.ReadYAMLStream([]byte(text), codec.ReadOptions{AllText: true})
	var show func(v value.Value) string
	show = func(v value.Value) string {
		var parts []string
		for _, item := range v.Items() {
			parts = append(parts, show(item))
		}
		for _, entry := range v.Entries() {
			parts = append(parts, show(entry.Key)+": "+show(entry.Value))
		}
		if v.Kind() >= value.List {
			return fmt.Sprint(v.Kind(), parts)
		}
		return strconv.Quote(strings.ReplaceAll(v.Text()+v.Spelling(), old, replacement))
	}
	return show(value.NewList(documents...)), err == nil
}

// checkArrivesWhole compares Text's result with the template's own content, in which the tag is replaced.
func checkArrivesWhole(t *testing.T, template, text string) (string, bool) {
	t.Helper()
	const stand = "§"
	want, ok := content(strings.ReplaceAll(template, "@", stand), stand, text)
	if !ok {
		return "", false
	}
	filled, err := newFixture(session.Options{}, variables{"x": text}).Text(t.Context(), "f.yml", withTag(template), AllTags)
	if got, ok := content(filled, stand, stand); err != nil || !ok || got != want {
		t.Fatalf("%q with %q gives %q, %v\n got %s\nwant %s", template, text, filled, err, got, want)
	}
	return filled, true
}

func TestAValueArrivesWholeInEachKindOfYAMLScalar(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, template := range scalarKinds {
		for i := range 200 {
			if i == 150 {
				template = strings.ReplaceAll(template, "\n", "\r\n")
			}
			text := randomValue(r)
			filled, checked := checkArrivesWhole(t, template, text)
			if !checked {
				t.Fatalf("%q is not YAML", template)
			}
			if _, err := k8syaml.YAMLToJSON([]byte(filled)); err != nil {
				t.Fatalf("kubectl cannot read %q: %v", filled, err)
			}
		}
	}
}

func TestAValueArrivesWholeInJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 1000 {
		text := randomValue(r)
		filled, err := newFixture(session.Options{}, variables{"x": text}).Text(t.Context(), "f.json", withTag(`{"k@": ["\\@é@", @]}`), AllTags)
		var got map[string][2]json.RawMessage
		if err != nil || json.Unmarshal([]byte(filled), &got) != nil {
			t.Fatalf("%q gives %q, %v", text, filled, err)
		}
		var quoted, bare string
		items := got["k"+text]
		if json.Unmarshal(items[0], &quoted) != nil || json.Unmarshal(items[1], &bare) != nil {
			bare = string(items[1])
		}
		if quoted != `\`+text+"é"+text || bare != text {
			t.Fatalf("%q gives %q", text, filled)
		}
	}
}

func FuzzText(f *testing.F) {
	for i, template := range scalarKinds {
		f.Add(template, valueParts[i]+valueParts[len(valueParts)-1-i])
	}
	for _, c := range textCases {
		f.Add(c.text, c.value)
	}
	f.Fuzz(func(t *testing.T, template, text string) {
		if strings.Count(template, "*") > 12 {
			return // the expansion may be too large to compare quickly
		}
		r := newFixture(session.Options{}, variables{"x": text})
		_, errYAML := r.Text(t.Context(), "f.yml", withTag(template), AllTags)
		_, _ = r.Text(t.Context(), "f.json", withTag(template), AllTags) // it must not panic
		collides := errYAML != nil && strings.Contains(errYAML.Error(), "equal")
		mayOverlongKey := len(template)+strings.Count(template, "@")*(6*len(text)+8) > 1000
		if !collides && !mayOverlongKey && isComparable(template, text) {
			checkArrivesWhole(t, template, text)
		}
	})
}

// isComparable leaves out what changes the content by design: other tags, Kubernetes' rules, JSON and scripts in a string,
// merges, null keys and byte order marks.
func isComparable(template, text string) bool {
	holds := func(part string) bool { return strings.Contains(template, part) }
	own, _ := content(strings.ReplaceAll(template, "@", "§"), "§", "§")
	return !strings.Contains(own, `\"`) && !holds("#!") && utf8.ValidString(template) && utf8.ValidString(text) && !strings.Contains(text, "§") && text != "~" && !strings.EqualFold(text, "null") &&
		!slices.ContainsFunc([]string{"§", `\x`, `\u`, `\U`, "?{", "?<", "kind", "<<", "\ufeff"}, holds)
}

func BenchmarkText(b *testing.B) {
	f := newFixture(session.Options{}, variables{"x": "a: b"})
	text := strings.Repeat("---"+deployment+withTag("token: @\n"), 20)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := f.Text(b.Context(), "f.yml", text, AllTags); err != nil {
			b.Fatal(err)
		}
	}
}

func TestBareScalarsInStringOnlyFields(t *testing.T) {
	const text = pod + "replicas: ${N}\nnodeSelector:\n  a: $(X) # c\n  b: 6379\n  c: 1.10\n  d: !!str 1\n  e: &e $E\n  f: '$F'\n"
	quoted := strings.Replace(text, "$(X)", `"$(X)"`, 1)

	f := newFixture(session.Options{}, nil)
	if got, err := f.Text(t.Context(), "f.yml", text, AllTags); err != nil || got != quoted {
		t.Errorf("a template gives %q, %v", got, err)
	}
	expectParts(t, f.said.String(), "warning: f.yml: these values have no quotes", "nodeSelector.b: 6379\nnodeSelector.c: 1.10\nadd")

	f = newFixture(session.Options{}, nil)
	if got, err := f.Exported(t.Context(), "f.yml", text); err != nil || got != strings.Replace(quoted, "6379", `"6379"`, 1) {
		t.Errorf("a program's output gives %q, %v", got, err)
	}
	expectParts(t, f.said.String(), "written as strings", "nodeSelector.b: 6379", "nodeSelector.c is the number 1.1")

	f = newFixture(session.Options{}, nil)
	if got, err := f.Manifests(t.Context(), text); err != nil || got != text {
		t.Errorf("standard input gives %q, %v", got, err)
	}
	f.Quoting = codec.Kapitan
	if got, err := f.Text(t.Context(), "f.yml", text, AllTags); err != nil || got != text || f.said.Len() > 0 {
		t.Errorf("Kapitan's quoting gives %q, %v, %s", got, err, &f.said)
	}
}

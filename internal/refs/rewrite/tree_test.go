package rewrite

import (
	"encoding/json"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

func TestAwkwardStringsStayStrings(t *testing.T) {
	var all []string
	data, err := os.ReadFile("../../../cmd/purser/testdata/strings-that-must-stay-strings.json")
	if err != nil || json.Unmarshal(data, &all) != nil || len(all) != 438 {
		t.Fatal(len(all), err)
	}
	const template = "apiVersion: v1\nkind: Pod\ncontainers:\n- env:\n  - value: ?{env:x}\n"
	for _, s := range all {
		f := newFixture(session.Options{}, variables{"x": s})
		pod := map[string]any{"apiVersion": "v1", "kind": "Pod", "containers": []any{map[string]any{"env": []any{map[string]any{"value": s}}}}}
		text, err := f.Text(t.Context(), "pod.yaml", template, AllTags)
		if err != nil {
			t.Fatal(err)
		}
		literal := value.NewMap(value.Field(s, value.NewString(s)))
		for _, c := range []struct {
			text string
			want map[string]any
		}{
			{f.write(t, literal), map[string]any{s: s}},
			{f.write(t, read(t, "?{env:x}: ?{env:x}")), map[string]any{s: s}},
			{f.write(t, read(t, template)), pod},
			{text, pod},
		} {
			var viaKubectl, viaV3 any
			errKubectl, errV3 := k8syaml.Unmarshal([]byte(c.text), &viaKubectl), yaml.Unmarshal([]byte(c.text), &viaV3)
			if !reflect.DeepEqual(viaKubectl, c.want) || !reflect.DeepEqual(viaV3, c.want) {
				t.Errorf("%q written as\n%sreads as %#v (%v) and %#v (%v)", s, c.text, viaKubectl, errKubectl, viaV3, errV3)
			}
		}
	}
}

// In each document, 1 stands in a string-only field and 2 does not.
func TestStringOnlyFields(t *testing.T) {
	for _, text := range []string{
		"{apiVersion: v, kind: K, metadata: {labels: {a: 1}, annotations: {a: 1, b: [2]}, generation: 2}, labels: {a: 2}}",
		"{apiVersion: v, kind: K, spec: {x: {template: {metadata: {labels: {a: 1}}}}, metadata: {labels: {a: 2}}}}",
		"{apiVersion: v, kind: K, x: {containers: [{args: [1], command: [1], env: [{value: 1, name: 2}], ports: [2]}], env: [{value: 2}], args: [2]}}",
		"{apiVersion: v, kind: K, initContainers: [{args: [1]}], ephemeralContainers: [{args: [1]}], containers: {args: [2]}}",
		"{apiVersion: v, kind: K, x: [{matchLabels: {a: 1}}], nodeSelector: {a: 1, matchLabels: {a: 1}}, spec: {selector: {a: 2}}, data: {a: 2}}",
		"{apiVersion: v, kind: Service, spec: {selector: {a: 1}, ports: [2]}}",
		"{apiVersion: v, kind: ConfigMap, data: {a: 1, data: 1}, stringData: {a: 2}}",
		"{apiVersion: v, kind: Secret, stringData: {a: 1}, data: {a: 2}}",
		"{apiVersion: v, kind: List, items: [{apiVersion: v, kind: ConfigMap, data: {a: 1}}, {kind: ConfigMap, data: {a: 2}}]}",
		"[{apiVersion: v, kind: ConfigMap, data: {a: 1}}, {metadata: {labels: {a: 2}}, containers: [{args: [2]}]}]",
		"{apiVersion: v, kind: CustomResourceDefinition, openAPIV3Schema: {properties: {nodeSelector: {maxProperties: 2}}}}",
	} {
		f := newFixture(session.Options{}, nil)
		got := f.write(t, read(t, text))
		if strings.Count(got, `"1"`) != strings.Count(text, "1") || strings.Contains(got, `"2"`) {
			t.Errorf("%s gives\n%s", text, got)
		}
		f.Quoting = codec.Kapitan
		expectParts(t, f.write(t, read(t, text)), `!"`)
	}
}

func configMap(t *testing.T, data string) value.Value {
	t.Helper()
	return read(t, "apiVersion: v1\nkind: ConfigMap\ndata: "+data)
}

func TestPlaceholders(t *testing.T) {
	f := newFixture(session.Options{}, nil)
	for _, s := range []string{"++a++", "$(A_1)", "${a.b-c}", "$_N", "__N__"} {
		expectParts(t, f.write(t, configMap(t, "\n  a: "+s+"\nb: "+s)), `a: "`+s+`"`, "b: "+s)
	}
	expectParts(t, f.write(t, configMap(t, "{a: '#{N}#'}")), "a: '#{N}#'")
	for _, s := range []string{"$(A)/x", "$1", "${}", "$", "++++", "___", "$(A)$(B)", "x$A"} {
		expectParts(t, f.write(t, configMap(t, "\n  a: "+s)), "a: "+s)
	}
}

func TestBareScalarsStayBareOutsideStringOnlyFields(t *testing.T) {
	f := newFixture(session.Options{}, variables{"x": "1e3"})
	got := f.write(t, configMap(t, "{a: 1e+06, h: 1e6, i: 4.8151623e+07, b: y, t: 2024-05-06T07:08:09Z}\nc: 1e+06\nd: ?{env:x}\ne: '1e+06'"))
	expectParts(t, got, `a: "1000000"`, `h: "1e6"`, `i: "48151623"`, `b: "y"`, `t: "2024-05-06T07:08:09Z"`, "c: 1e+06", `d: "1e3"`, `e: "1e+06"`)
}

func TestNotesAndWarnings(t *testing.T) {
	f := newFixture(session.Options{}, nil)
	f.Parameters = read(t, "umask: 0022\ncountry: NO\nversion: 1.10\nport: 80\nrelease: 2.0\n")
	const data = "{umask: 18, country: false, version: 1.1, ratio: 0.5, port: 80, mode: 0644, answer: yes, release: 2}"
	printed, _ := codec.ReadYAML([]byte("apiVersion: v1\nkind: ConfigMap\ndata: "+data), codec.ReadOptions{}) // as a chart's, it has no file
	got := f.write(t, printed)
	expectParts(t, got, "umask: 18", `country: "false"`, "version: 1.1", "ratio: 0.5", `port: "80"`, `mode: "0644"`, `answer: "yes"`, "release: 2\n")
	expectParts(t, f.said.String(),
		"warning: in.yml:1:8: 0022 is read as the number 18", "warning: in.yml:3:10: 1.10", "warning: out.yaml: data.ratio is the number 0.5",
		"in.yml:5:10: 2.0 is read as the number 2,", "data.port: 80\n", "data.country: false (in.yml:2:10 has NO")
	if notes := strings.Count(f.said.String(), "note: "); notes != 1 {
		t.Errorf("%d notes", notes)
	}
}

func TestAValueWithAPositionIsNotMatchedByEquality(t *testing.T) {
	f := newFixture(session.Options{}, nil)
	f.Parameters = read(t, "umask: 0022")
	v := configMap(t, "{age: 18}")
	expectParts(t, f.write(t, v.With("data", v.Get("data").With("umask", f.Parameters.Get("umask")))), `age: "18"`, "umask: 18")
}

func TestNotesShowNoRevealedValue(t *testing.T) {
	f := newFixture(session.Options{}, variables{"pin": "731", "rate": "4.250", "key": "hunter2"})
	if _, err := f.Env(t.Context(), read(t, "['?{env:pin}', '?{env:rate}']")); err != nil {
		t.Fatal(err)
	}
	f.write(t, configMap(t, "{a: 731, b: 4.25, '?{env:key}': 5, hunter2x: 6}"))
	expectParts(t, f.said.String(), "data.a: (revealed value)", "data.?{env:key}: 5", "!731", "!4.25", "!hunter2")
}

func TestTagsInTrees(t *testing.T) {
	const text = "{'k-?{env:x}': '?{env:x}', '?{plain:motto}': ['?{plain:motto}', '?<base64:pin>', '?{base64:pin|random}']}"
	f := newFixture(withRefs(t), variables{"x": "?{plain:motto}"})
	expectParts(t, f.write(t, read(t, text)), "k-?{plain:motto}: ?{plain:motto}\n", "?{plain:motto}:\n  - 'a: b'\n  - ?{base64:pin:")
	expectParts(t, f.said.String(), "in.yml:1:", "one |")

	revealed, err := f.Tree(t.Context(), "f", read(t, text), RevealedTags)
	if err != nil {
		t.Fatal(err)
	}
	expectParts(t, pyfmt.Str(revealed), "['?{plain:motto}', '?<base64:pin>'", "!env")
}

func TestEnvAndNameRevealOnlyEnvTags(t *testing.T) {
	o := withRefs(t)
	o.Reveal = session.RevealAll
	f := newFixture(o, variables{"x": "1"})
	name, errName := f.Name(t.Context(), "?{env:x}/?{base64:pin}")
	v, errEnv := f.Env(t.Context(), read(t, "{'?{env:x}': ['?{env:x}', '?{base64:pin}']}"))
	if got := name + " " + pyfmt.Str(v); errName != nil || errEnv != nil || got != "1/?{base64:pin} {'1': ['1', '?{base64:pin}']}" {
		t.Error(got, errName, errEnv)
	}
}

func TestTreeErrors(t *testing.T) {
	f := newFixture(session.Options{}, variables{"x": "hunter2", "y": "hunter2", "binary": "hunter2\xff"})
	for text, want := range map[string]string{
		"{'?{env:x}': 1, '?{env:y}': 2}": `in.yml:1:17: two keys are equal once their ref tags are replaced: "?{env:x}" and "?{env:y}"`,
		"{hunter2: 1, '?{env:y}': 2}":    `"?{env:y}" and one beside it`,
		"a: ?{env:binary}":               "?{env:binary} is not UTF-8",
		"{apiVersion: v1, kind: ConfigMap, data: {a.yml: '{?{env:x}: 1, ?{env:y}: 2}'}}": "out.yaml: in the entry a.yml: the keys",
	} {
		_, err := f.Tree(t.Context(), "out.yaml", read(t, text), AllTags)
		if err == nil {
			t.Fatalf("%s: no error", text)
		}
		expectParts(t, err.Error(), want, "!hunter2")
	}
}

func TestSecretData(t *testing.T) {
	data := "{a: " + b64("pw=?{env:x};?{base64:pin}") + ", b: " + b64("?{base64:pin}") + ", c: 'YW Jj', d: '?{env:encoded}', e: not base64!}"
	for _, quoting := range []codec.Quoting{codec.Safe, codec.Kapitan} {
		f := newFixture(withRefs(t), variables{"x": "\xff\n", "encoded": b64("?{env:x}")})
		f.Quoting = quoting
		expectParts(t, f.write(t, read(t, "objects: [{kind: Secret, data: "+data+"}]")),
			"a: "+b64("pw=\xff\n;?{base64:pin}"), "b: "+b64("?{base64:pin}"), "c: YW Jj", "d: "+b64("?{env:x}"), "e: not base64!")
		expectParts(t, f.write(t, configMap(t, data)), "a: "+b64("pw=?{env:x};?{base64:pin}"))
	}
}

func TestFilesInSecretData(t *testing.T) {
	f := newFixture(withRefs(t), variables{"x": `a "b`})
	got := f.write(t, read(t, "kind: Secret\ndata: {a.yaml: "+b64("k: '?{plain:motto}'\nl: ?{plain:motto}")+", .dockerconfigjson: "+b64(`{"p": "?{env:x}"}`)+"}"))
	expectParts(t, got, b64("k: 'a: b'\nl: \"a: b\""), b64(`{"p": "a \"b"}`))
}

func TestAnEnvValueInASecretIsSecret(t *testing.T) {
	const secret = "kind: Secret\nstringData: {a: '?{env:x}'}\n"
	for text, want := range map[string]bool{
		secret: true,
		"kind: Secret\ndata: {a: " + b64("?{env:x}") + "}":     true,
		"manifest: " + strconv.Quote(secret):                   true,
		"a: '?{env:x}'\nref: {kind: Secret, name: '?{env:x}'}": false,
		"a: '?{env:x}'\n---\nkind: Secret\ndata: {}":           false,
	} {
		f := newFixture(session.Options{}, variables{"x": "1"})
		var got bool
		f.Replaced = func(r session.Replacement) { got = got || r.Secret }
		if _, err := f.Text(t.Context(), "f.yml", text, AllTags); err != nil || got != want {
			t.Errorf("as text, %q gives %v, %v", text, got, err)
		}
		got = false
		documents, _ := codec.ReadYAMLStream([]byte(text), codec.ReadOptions{})
		if f.write(t, value.NewList(documents...)); got != want {
			t.Errorf("as a tree, %q gives %v", text, got)
		}
	}
}

func TestTerraformJSONTree(t *testing.T) {
	f := newFixture(session.Options{}, variables{"x": `${"}`})
	v, err := f.Tree(t.Context(), "main.tf.json", read(t, `{locals: {a: '?{env:x}', b: '{"k": "?{env:x}"}'}, terraform: {c: '?{env:x}'}}`), AllTags)
	if got, want := pyfmt.Str(v), `{'locals': {'a': '$${"}', 'b': '{"k": "$${\\"}"}'}, 'terraform': {'c': '${"}'}}`; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEntriesThatAreYAMLOrJSON(t *testing.T) {
	v := configMap(t, `{a.yml: "k: ?{env:x} # c\n", b.json: '{"k": "?{env:x}"}', c.txt: "k: ?{env:x}\n"}`)
	f := newFixture(session.Options{}, variables{"x": `"a": b`})
	expectParts(t, f.write(t, v), `    k: "\"a\": b" # c`, `'{"k": "\"a\": b"}'`, "c.txt: |\n    k: \"a\": b")
	f.Quoting = codec.Kapitan
	expectParts(t, f.write(t, v), `    k: "a": b # c`)
}

func TestDump(t *testing.T) {
	f := newFixture(withRefs(t), nil)
	shared := codec.Shared(read(t, "['?{env:x}']"))
	v := read(t, "{'?{env:k}': y, pin: '?{base64:pin}'}").With("a", shared).With("b", shared)
	if got := f.Dump(t.Context(), v); got != "\"?{env:k}\": \"y\"\na: &id001\n- \"?{env:x}\"\nb: *id001\npin: \"?{base64:pin}\"\n" {
		t.Errorf("got\n%s", got)
	}
	f.Quoting = codec.Kapitan
	expectParts(t, f.Dump(t.Context(), v), `!"`)
}

func TestPrune(t *testing.T) {
	for text, want := range map[string]string{
		"{a: {b: {}}, c: [null], d: [], e: '', f: 0, g: ~}": "{'a': {}, 'c': [], 'e': '', 'f': 0}",
		"[]": "None",
	} {
		if got := pyfmt.Str(Prune(read(t, text))); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, annotations: {url: 'https://example.com/?a=1'}}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, args: [--port, '80'], env: [{name: A, value: a}, {name: B, value: b}], ports: [{containerPort: 80}]}
`

func TestUnchangedSubtreesAreNotCopied(t *testing.T) {
	f := newFixture(session.Options{}, variables{"x": "1"})
	v := read(t, deployment)
	same, errSame := f.Tree(t.Context(), "f", v, AllTags)
	changed, errChanged := f.Tree(t.Context(), "f", v.With("x", value.NewString("?{env:x}")), AllTags)
	if errSame != nil || errChanged != nil || !value.Same(same, v) || !value.Same(changed.Get("spec"), v.Get("spec")) {
		t.Error("a copy was made", errSame, errChanged)
	}
}

func BenchmarkTree(b *testing.B) {
	f, v := newFixture(session.Options{}, nil), read(b, deployment)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.Tree(b.Context(), "f", v, AllTags); err != nil {
			b.Fatal(err)
		}
	}
}

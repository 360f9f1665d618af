package loader_test

import (
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

func kapitan(t *testing.T, settings string, variables map[string]string) value.Value {
	t.Helper()
	lookup := func(name string) (string, bool) { return variables[name], variables[name] != "" }
	inv := open(t, parseFiles("parameters: {kapitan: "+settings+"}"), loader.Options{Types: builtinTypes(lookup)})
	return load(t, inv, "app").Document.Get("parameters").Get("kapitan")
}

func keys(v value.Value) string {
	var names []string
	for _, entry := range v.Entries() {
		names = append(names, entry.Key.Text())
	}
	return strings.Join(names, " ")
}

func TestTheDocumentHasKapitansKeyOrder(t *testing.T) {
	inv := open(t, parseFiles("parameters: {own: 1, kapitan: {extra: 1, compile: [{output_path: ., input_paths: [], input_type: jinja2}]}}"), loader.Options{})
	document := load(t, inv, "app").Document
	parameters := document.Get("parameters")
	for want, v := range map[string]value.Value{
		"parameters classes applications exports":                                  document,
		"kapitan _kapitan_ _reclass_ own":                                          parameters,
		"short full path parts":                                                    parameters.Get("_reclass_").Get("name"),
		"compile vars labels dependencies target_full_path secrets validate extra": parameters.Get("kapitan"),
		"name input_type input_paths output_path input_params continue_on_compile_error output_type ignore_missing prune suffix_remove suffix_stripped": parameters.Get("kapitan").Get("compile").Items()[0],
	} {
		if keys(v) != want {
			t.Errorf("the keys are %q, want %q", keys(v), want)
		}
	}
}

func TestOwnSettingsAppearOnlyWhenSet(t *testing.T) {
	const step = "{input_type: kustomize, input_paths: [a], output_path: ."
	unset := pyfmt.Repr(kapitan(t, "{compile: ["+step+"}], secrets: {}}", nil))
	set := pyfmt.Repr(kapitan(t, "{compile: ["+step+", kustomize_args: [--enable-helm]}], secrets: {age: {recipients: [age1x]}}}", nil))
	checkPieces(t, "document", set, "'kustomize_args': ['--enable-helm']\n'age': {'recipients': ['age1x']}")
	if strings.Contains(unset, "kustomize_args") || strings.Contains(unset, "'age'") {
		t.Errorf("unset settings appear in %s", unset)
	}
}

func TestOnlyVaultVariablesFillVaultSettings(t *testing.T) {
	variables := map[string]string{"VAULT_ADDR": "from-variable", "VAULT_CACERT": "ca.pem", "NAMESPACE": "x", "KEY": "x", "MOUNT": "x"}
	secrets := kapitan(t, "{secrets: {vaultkv: {addr: written, cacert: null}, vaulttransit: {VAULT_SKIP_VERIFY: 'True'}}}", variables).Get("secrets")
	checkPieces(t, "vaultkv", pyfmt.Repr(secrets.Get("vaultkv")), "'addr': 'written'\n'cacert': 'ca.pem'\n'namespace': None\n'mount': 'secret', 'key': None")
	checkPieces(t, "vaulttransit", pyfmt.Repr(secrets.Get("vaulttransit")), "'addr': 'from-variable', 'skip_verify': True")
	if secrets.Get("vaultkv").Get("skip_verify").Pos().File != "" || secrets.Get("vaulttransit").Get("skip_verify").Pos().File == "" {
		t.Error("only a skip_verify that is written may have a position")
	}
}

func TestBadSettings(t *testing.T) {
	const step = "input_paths: [a], output_path: ., input_type: "
	const dependency = "output_path: a, type: "
	var scenarios []scenario
	for settings, want := range map[string]string{
		"[]":                                "kapitan must be a mapping",
		"{compile: null}":                   "compile must be a list, but is empty",
		"{compile: [{output_path: .}]}":     `needs the key "input_type"`,
		"{compile: [{" + step + "jsonet}]}": `did you mean "jsonnet"?`,
		"{compile: [{" + step + "copy, prun: 1}]}":                                            `did you mean "prune"?`,
		"{compile: [{" + step + "copy, prune: 2}]}":                                           "write true or false",
		"{compile: [{" + step + "helm, output_type: properties}]}":                            "use one of: json, yaml",
		"{compile: [{" + step + "external, args: [1]}]}":                                      "an entry of args must be a string",
		"{compile: [{" + step + "external, env_vars: {A: 1}}]}":                               "env_vars.A must be a string",
		"{dependencies: [{" + dependency + "helm, source: s, chart_name: c, version: 4.20}]}": "put it in quotes: '4.20'",
		"{dependencies: [{" + dependency + "oci, source: 'oci://r/n'}]}":                      "remove oci://",
		"{dependencies: [{" + dependency + "oci, source: r/n, media_type: tar}]}":             "TYPE/SUBTYPE",
		"{secrets: {awskms: {}}}":                                                             `awskms needs the key "key"`,
		"{secrets: {vaultkv: {engine: transit}}}":                                             "use one of: kv-v2, kv",
		"{secrets: {vaultkv: {addr: a, VAULT_ADDR: b}}}":                                      "the same setting",
		"{secrets: {gpg: {recipients: [someone@example]}}}":                                   "an entry of recipients must be a mapping",
	} {
		scenarios = append(scenarios, scenario{name: want, files: "parameters: {kapitan: " + settings + "}", wantError: "app.yml:1:\n" + want})
	}
	run(t, append(scenarios,
		scenario{name: "a near miss warns", files: "parameters: {kapitan: {complie: [], own_setting: 1}}", wantWarning: `did you mean "compile"?`},
		scenario{name: "null is allowed", files: "parameters: {kapitan: null, out: 1}", want: "1"},
		scenario{name: "defaults cannot be referenced", files: "parameters: {kapitan: {}, out: '${kapitan:labels}'}", wantError: `kapitan has no key "labels"`},
	))
}

func TestResolvedValuesKeepTheirOrigin(t *testing.T) {
	inv := open(t, parseFiles("parameters:\n  umask: 0022\n  copy: ${umask}\n  text: u${umask}"), loader.Options{})
	parameters := load(t, inv, "app").Document.Get("parameters")
	if copied := parameters.Get("copy"); copied.Spelling() != "0022" || copied.Pos().String() != "inventory/targets/app.yml:2:10" {
		t.Errorf("the copy is spelled %q at %s", copied.Spelling(), copied.Pos())
	}
	if pos := parameters.Get("text").Pos(); pos.Line != 4 {
		t.Errorf("the text is at %s", pos)
	}
}

func TestTopicsAreSorted(t *testing.T) {
	const publishes = "parameters: {kapitan: {topics: {z: {parameters: 1}, a: {parameters: 2}, quiet: {consume: true}}}}"
	inv := open(t, map[string]string{"targets/one.yml": publishes, "targets/two.yml": publishes}, loader.Options{})
	got := pyfmt.Repr(loader.Topics([]*loader.Target{load(t, inv, "two"), load(t, inv, "one")}))
	if want := "{'a': {'parameters': {'targets': {'one': 2, 'two': 2}}}, 'z': {'parameters': {'targets': {'one': 1, 'two': 1}}}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNearMissesOfSettings(t *testing.T) {
	const steps = "[{input_type: copy, input_paths: [a], output_path: .}]"
	run(t, []scenario{
		{name: "of kapitan", files: "parameters:\n  kapitn: {compile: " + steps + "}", wantError: "app.yml:2:3: error\n" + `did you mean "kapitan"?`},
		{name: "in another case", files: "parameters: {Kapitan: {vars: {target: a}}}", wantError: `did you mean "kapitan"?`},
		{name: "of compile", files: "parameters: {kapitan: {complie: " + steps + "}}", wantError: "kapitan.complie is not a setting\n" + `did you mean "compile"?`},
		{name: "of labels", files: "parameters: {kapitan: {lables: {a: b}}}", wantError: `did you mean "labels"?`},
		{name: "a key that holds something else only warns", files: "parameters: {kapitan: {compiled: ./out}}", wantWarning: "kapitan.compiled is not a setting"},
		{name: "a similar name for other data", files: "parameters: {capitan: {name: el}, kapital: 1}"},
		{name: "a template for the settings", files: "parameters: {_kapitan: {compile: " + steps + "}, kapitan: '${_kapitan}'}"},
	})
}

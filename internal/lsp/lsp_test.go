package lsp

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

const omegaconfSettings = "global: {inventory-backend: omegaconf}\n"

func shop() map[string]string {
	return map[string]string{
		"classes/common.yml": `parameters:
  app:
    name: shop
    replicas: 1
    url: "😀é\t${app:name}.${stage}"
  sizes: {dev: small, prod: large, test: small}
  size: ${sizes:${stage}}
  password: ?{base64:db/password}
  token: ?{base64:${stage}/token||random:str}
  kapitan:
    compile:
      - input_type: jsonnet
        input_paths: [main.jsonnet, "parts/${stage}"]
        output_path: out/${stage}
`,
		"classes/extra.yml":            "parameters:\n  kapitan:\n    compile:\n      - {input_type: copy, input_paths: [a], output_path: first}\n",
		"targets/dev.yml":              "classes: [common]\nparameters:\n  stage: dev\n",
		"targets/test.yml":             "classes: [common]\nparameters:\n  stage: test\n",
		"targets/prod.yml":             "\ufeffclasses: [extra, common]\r\nparameters:\r\n  stage: prod\r\n  app: {name: shop, é😀: 1, replicas: 3}\r\n",
		"../lib/main.jsonnet":          "{}",
		"../parts/dev/__init__.py":     "",
		"../parts/dev/README":          "",
		"../refs/db/password":          "data: SFVOVEVSMg==\nencoding: original\ntype: base64\n",
		"../refs/dev/token":            "data: SFVOVEVSMg==\nencoding: original\ntype: base64\n",
		"../.github/workflows/ci.yaml": "on: push\n",
	}
}

// inBoth runs a test on each inventory. spell turns the references of reclass into those of the one at hand.
func inBoth(t *testing.T, files map[string]string, test func(e *editor, spell func(string) string)) {
	t.Parallel()
	t.Run("reclass", func(t *testing.T) { test(newEditor(t, files), strings.Clone) })
	t.Run("omegaconf", func(t *testing.T) {
		colon := regexp.MustCompile(`(\$\{[\w^]+):`)
		spell := func(text string) string { return colon.ReplaceAllString(text, "$1.") }
		spelled := map[string]string{"../.kapitan": omegaconfSettings}
		for name, text := range files {
			spelled[name] = spell(text)
		}
		test(newEditor(t, spelled), spell)
	})
}

func TestHoverGroupsEqualValues(t *testing.T) {
	inBoth(t, shop(), func(e *editor, spell func(string) string) {
		const common = "classes/common.yml"
		e.holds(e.hover(common, "repl^icas"), "app.replicas", "\n1\n", "in `dev`, `test`", "set at", "common.yml:4",
			"\n3\n", "in `prod`", "set at", "prod.yml:4", "overrides", "common.yml:4")
		e.holds(e.hover(common, spell("${app:na^me}")), "app.name", "\nshop\n", "in `dev`, `prod`, `test`")
		e.holds(e.hover(common, spell("${si^zes:")), "small", "`dev`, `test`", "large", "`prod`")
		e.holds(e.hover(common, "output^_path"), "\nout/dev\n", "\nout/prod\n", "\nout/test\n")
		e.holds(e.hover("targets/prod.yml", "repli^cas"), "\n3\n", "in `prod`")
		e.expect([]string{e.hover("../.github/workflows/ci.yaml", "o^n"), e.hover(common, "para^meters")}, "", "")

		e.edit("targets/dev.yml", "classes: [common]\nparameters: {stage: dev, app: {replicas: '3'}}")
		e.holds(e.hover(common, "repl^icas"), "\n'3'\n", "in `dev`", "\n3\n", "in `prod`", "\n1\n", "in `test`")
		e.edit("targets/dev.yml", "classes: []")
		e.holds(e.hover(common, spell("${app:na^me}")), "in `prod`, `test`")
	})
}

func TestHoverCatchesUpWithManyTargets(t *testing.T) {
	t.Parallel()
	files := map[string]string{"classes/common.yml": "parameters: {half: 0, name: '${_reclass_:name:short}'}"}
	for i := range 300 {
		files[fmt.Sprintf("targets/t%03d.yml", i)] = fmt.Sprintf("classes: [common]\nparameters: {half: %d}", i%2)
	}
	e := newEditor(t, files)
	whole := func(piece string) string {
		for {
			if shown := e.hover("classes/common.yml", piece); !strings.Contains(shown, "Hover again") {
				return shown
			}
		}
	}
	e.holds(whole("ha^lf"), "\n0\n", "`t000`, `t002`", "and 142 more", "\n1\n", "`t001`, `t003`", "and 142 more")
	e.holds(whole("na^me"), "\nt000\n", "\nt024\n", "275 more values")
}

func TestHoverNeverShowsTheValueOfARef(t *testing.T) {
	files := shop()
	files["classes/extra.yml"] = "parameters:\n  all: ['?{plain:a||basicauth:u:HUNTER2}', '?{base64:eyJkYXRhHUNTER2:embedded}', '?{env:region}', '?{awssm:x}']\n"
	inBoth(t, files, func(e *editor, _ func(string) string) {
		for _, c := range [][]string{
			{"common", "db/pass^word", "type `base64`", "It exists"},
			{"common", "/to^ken", "dev/token", "It exists", "prod/token", "does not exist yet"},
			{"extra", "a^ll", "?{plain:a}", "embedded"},
			{"extra", "eyJ^", "embedded"},
			{"extra", "env^:", "KAPITAN_VAR_region", "no stored default"},
			{"extra", "aws^sm", "not asked"},
		} {
			shown := e.hover("classes/"+c[0]+".yml", c[1])
			if e.holds(shown, c[2:]...); strings.Contains(shown, "HUNTER2") || strings.Contains(shown, "SFVOVEVSMg") {
				e.Errorf("it shows a value: %s", shown)
			}
		}
	})
}

func TestDefinitionAndReferences(t *testing.T) {
	inBoth(t, shop(), func(e *editor, spell func(string) string) {
		const common = "classes/common.yml"
		e.expect(e.places("definition", "targets/prod.yml", "com^mon"), common+":1")
		e.expect(e.places("definition", "targets/prod.yml", "repl^icas"), "targets/prod.yml:4 replicas", common+":4 replicas")
		e.expect(e.places("definition", common, spell("${app:n^ame}")), common+":3 name", "targets/prod.yml:4 name")
		e.expect(e.places("definition", common, spell("${si^zes:")), common+":6 dev", common+":6 prod", common+":6 test")
		e.expect(e.places("definition", common, "main.^jsonnet"), "../lib/main.jsonnet:1")
		e.expect(e.places("definition", common, "par^ts/"), "../parts/dev/__init__.py:1")

		e.expect(e.places("references", common, "na^me: shop"), "targets/prod.yml:4 name", common+":3 name", common+spell(":5 ${app:name}"))
		e.expect(e.places("references", "classes/extra.yml", "^parameters"), "targets/prod.yml:1 extra", "classes/extra.yml:1")
		e.expect(e.places("references", "targets/dev.yml", "c^ommon"), "targets/dev.yml:1 common", "targets/prod.yml:1 common", "targets/test.yml:1 common", common+":1")
	})
}

func TestCompletionInAHalfTypedFile(t *testing.T) {
	const (
		start = "classes: [common]\nparameters:\n"
		step  = start + "  kapitan:\n    compile:\n      - "
	)
	inBoth(t, shop(), func(e *editor, spell func(string) string) {
		for typed, c := range map[string]struct{ choice, gives, never string }{
			"classes:\n  - ex^\n":                            {"extra", "  - extra\n", "dev"},
			"classes: [common, 'ex^\nparameters: {}":         {"extra", "'extra\n", "app"},
			"classes:\r\n  - ^\r\nparameters:\r\n  a: [\r\n": {"common", "  - common\r\n", "app"},
			"para^":                                                   {"parameters", "parameters", "app"},
			start + "  é: \"😀 ${app:re^\n  b: 1":                      {"replicas", "😀 ${app:replicas\n", "stage"},
			start + "  a: ${^}":                                       {"_reclass_", "${_reclass_}", "replicas"},
			start + "  a: ${_reclass_:^}":                             {"name", "${_reclass_:name}", "app"},
			start + "  a: x${sizes:${si^":                             {"sizes", "${sizes:${sizes", "dev"},
			start + "  app:\n    rep^\n    name: x":                   {"replicas", "    replicas\n", "name"},
			start + "  kapitan:\n    dep^":                            {"dependencies", "dependencies", "input_type"},
			start + "  kapitan: {secrets: {g^":                        {"gpg", "{gpg", "compile"},
			start + "  kapitan:\n    dependencies:\n    - type: ^":    {"git", "type: git", "jsonnet"},
			step + "inp^":                                             {"input_paths", "- input_paths", "helm_values"},
			step + "input_type: he^":                                  {"helm", "input_type: helm", "git"},
			step + "name: a\n        he^\n        input_type: helm\n": {"helm_values", "helm_values\n", "name"},
			start + "  a: ?{ba^":                                      {"base64", "?{base64", "app"},
			start + "  a: '?{base64:d^}'":                             {"db/password", "?{base64:db/password}", "base64"},
		} {
			results := e.complete("targets/new.yml", spell(typed))
			if _, wrong := results[c.never]; wrong || !strings.Contains(results[c.choice], spell(c.gives)) {
				e.Errorf("%q: got %q of %q", typed, results[c.choice], slices.Sorted(maps.Keys(results)))
			}
		}
	})
}

func TestAHalfTypedFileStopsNoAnswer(t *testing.T) {
	inBoth(t, shop(), func(e *editor, _ func(string) string) {
		whole := e.text("classes/common.yml")
		for _, line := range []string{"half", "a: [1,", "a: 'x", "a: ${app", "\ta: 1", "a: b: c", "- x", "a: *none", "a: {b: \"${c"} {
			e.edit("classes/common.yml", strings.Replace(whole, "    replicas", "    "+line+"\n    replicas", 1))
			e.holds(line+e.hover("targets/prod.yml", "repl^icas"), "\n3\n", "overrides", "common.yml:5")
			e.expect(e.places("definition", "classes/common.yml", "repl^icas"), "classes/common.yml:5 replicas", "targets/prod.yml:4 replicas")
		}
		e.edit("classes/common.yml", "classes: [hal]\n"+whole)
		e.holds(e.hover("targets/prod.yml", "repl^icas"), "\n3\n")
	})
}

func TestDiagnosticsFollowBuffersAndTheDisk(t *testing.T) {
	inBoth(t, shop(), func(e *editor, _ func(string) string) {
		e.open("targets/prod.yml")
		e.awaitDiagnostics()
		e.edit("targets/prod.yml", "\ufeffclasses: [extra, common]\r\nparameters: {stage: prod, é😀: 'a ${nope} b', mode: 0755}\r\n")
		e.awaitDiagnostics("targets/prod.yml:2 ${nope}: error", "targets/prod.yml:2 0755: warning 0755 is read as")
		e.edit("targets/prod.yml", "\ufeffclasses: [extra, comon] # \u2028\nparameters: {a: yes}")
		e.awaitDiagnostics(`targets/prod.yml:1 comon: error there is no class "comon"`, "targets/prod.yml:2 yes: warning")

		e.edit("targets/prod.yml", "classes: [extra, common]\nparameters: {stage: prod}")
		e.write("classes/extra.yml", "parameters:\n  kapitan:\n    compile: [{input_type: nope}]\n")
		e.awaitDiagnostics("classes/extra.yml:3 nope: error input_type cannot be")
		e.write("classes/extra.yml", "")
		e.write("schema.yml", "properties: {stage: {enum: [dev, test]}}\n")
		e.awaitDiagnostics("targets/prod.yml:2 prod: error")
	})
}

func TestSettingsAreReadAgain(t *testing.T) {
	t.Parallel()
	e := newEditor(t, map[string]string{"targets/a.yml": "parameters:\n  a: {b: 1, c: '${.b}'}\n"})
	e.open("targets/a.yml")
	e.awaitDiagnostics("targets/a.yml:2 ${.b}: error")
	e.write("../.kapitan", omegaconfSettings)
	e.awaitDiagnostics()
	e.write("../.kapitan", "global: 1\n")
	e.awaitDiagnostics("../.kapitan:1 1: error")
	e.expect(e.places("definition", "targets/a.yml", "${.^b}"), "targets/a.yml:2 b")
	e.holds(e.complete("targets/a.yml", "parameters:\n  a:\n    b: 1\n    c: ${.^")["b"], "${.b")

	e.write("../.kapitan", "compile: {inventory-path: sub/inventory, compose-node-name: true}\n")
	e.write("../sub/inventory/targets/eu/b.yml", "parameters: {x: 1}")
	e.holds(e.hover("../sub/inventory/targets/eu/b.yml", "^x"), "in `eu.b`")
}

func TestUnsavedSettingsCount(t *testing.T) {
	t.Parallel()
	e := newEditor(t, map[string]string{"targets/a.yml": "parameters:\n  a: {b: 1, c: '${.b}'}\n", "../.kapitan": "# nothing yet\n"})
	e.open("targets/a.yml")
	e.awaitDiagnostics("targets/a.yml:2 ${.b}: error")
	e.edit("../.kapitan", omegaconfSettings)
	e.awaitDiagnostics()
	e.edit("../.kapitan", "\nglobal: 1\n")
	e.awaitDiagnostics("../.kapitan:2 1: error")
}

func TestNoCodeRunsAndNothingIsWritten(t *testing.T) {
	t.Setenv("KAPITAN_VAR_pw", "HUNTER2")
	e := newEditor(t, map[string]string{
		"../.kapitan":   omegaconfSettings,
		"targets/a.yml": "parameters:\n  a: ${mine:}\n  b: ${oc.env:KAPITAN_VAR_pw}\n  c: ?{plain:c||random}\n  kapitan: {labels: '${mine:}'}\n",
	})
	e.write("resolvers.py", fmt.Sprintf("open(%q, 'w')\ndef pass_resolvers(): return {'mine': lambda: {}}\n", e.path("../ran")))
	e.open("targets/a.yml")
	e.awaitDiagnostics()
	e.holds(e.hover("targets/a.yml", "^a:"), "???")
	e.holds(e.hover("targets/a.yml", "^b:"), "(hidden)")
	if entries, _ := os.ReadDir(e.dir); len(entries) != 2 {
		t.Errorf("the project has %v", entries)
	}
}

func TestABufferStandsForTheLinksToItsFile(t *testing.T) {
	t.Parallel()
	e := newEditor(t, map[string]string{"targets/a.yml": "classes: [b]\nparameters: {y: '${x}'}", "classes/.keep": "", "../shared/b.yml": "parameters: {x: 1}"})
	if err := os.Symlink(e.path("../shared/b.yml"), e.path("classes/b.yml")); err != nil {
		t.Skip(err)
	}
	e.holds(e.hover("../shared/b.yml", "^x"), "\n1\n")
	e.edit("../shared/b.yml", "parameters: {x: 2}")
	e.holds(e.hover("targets/a.yml", "^y"), "\n2\n")
}

func TestSymbols(t *testing.T) {
	inBoth(t, shop(), func(e *editor, _ func(string) string) {
		var shown []string
		for _, s := range ask[[]protocol.SymbolInformation](e, "workspace/symbol", object{"query": "APP.rep"}) {
			shown = append(shown, s.Name+" "+e.show(e.name(s.Location.URI), s.Location.Range))
		}
		e.expect(shown, "app.replicas targets/prod.yml:4 replicas", "app.replicas classes/common.yml:4 replicas")
		top := ask[[]protocol.DocumentSymbol](e, "textDocument/documentSymbol", e.at("targets/dev.yml", "^classes"))
		e.expect([]string{top[0].Children[0].Name, e.show("targets/dev.yml", top[1].Range), e.show("targets/dev.yml", top[1].Children[0].SelectionRange)},
			"common", "targets/dev.yml:2 parameters:\n  stage: dev", "targets/dev.yml:3 stage")
	})
}

func codeOf(err error) int64 {
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return failure.Code
	}
	return 0
}

func TestLifeOfAConnection(t *testing.T) {
	t.Parallel()
	e := connect(t)
	e.write("targets/a.yml", "classes: [b]")
	e.write("classes/b.yml", "")
	expect := func(method string, params any, want int64) {
		if err := e.conn.Call(t.Context(), method, params, nil); codeOf(err) != want {
			t.Errorf("%s: got %v, want the code %d", method, err, want)
		}
	}
	expect("textDocument/hover", object{}, codeNotInitialized)
	e.initialize(object{})
	expect("textDocument/formatting", object{}, jsonrpc2.CodeMethodNotFound)
	expect("textDocument/hover", object{"position": "here"}, jsonrpc2.CodeInvalidParams)
	expect("textDocument/hover", object{"textDocument": object{"uri": "untitled:1"}}, 0)
	e.holds(e.rename("targets/a.yml", "^b", "c").Error(), "this editor")
	e.expect([]string{ask[[]protocol.SymbolInformation](e, "textDocument/documentSymbol", e.at("targets/a.yml", "^b"))[1].Name}, "b")
	expect("shutdown", nil, 0)
	expect("textDocument/hover", object{}, jsonrpc2.CodeInvalidRequest)
	e.must(e.conn.Notify(t.Context(), "exit", nil))
	e.must(<-e.ended)

	e = newEditor(t, nil)
	e.must(e.conn.Notify(t.Context(), "exit", nil))
	if <-e.ended == nil {
		t.Error("an exit without a shutdown is no failure")
	}
}

package loader_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

func runOmegaConf(t *testing.T, scenarios []scenario) {
	for i := range scenarios {
		scenarios[i].options.Backend = backend.OmegaConf
	}
	run(t, scenarios)
}

// params returns a target with these lines under parameters.
func params(lines ...string) string { return "parameters:\n  " + strings.Join(lines, "\n  ") + "\n" }

func TestOmegaConfDoesNotCopyKapitansWrongResults(t *testing.T) {
	const class = " --\nparameters: {out: "
	runOmegaConf(t, []scenario{
		{name: "a missing class is not init.yml", files: "classes: [a.b]\n-- classes/init.yml --", wantError: `there is no class "a.b"`},
		{name: "nor that of its folder", files: "classes: [a]\n-- classes/a/init.yml --\nclasses: [.x]", wantError: `there is no class ".x"`},
		{name: "the whole name beats a short one", files: "classes: [x.y.z]\n-- classes/z.yml" + class + "short}\n-- classes/x/y/z.yaml" + class + "whole}", want: "'whole'"},
		{name: "a short one warns", files: "classes: [x.y.z]\n-- classes/z.yml" + class + "short}", want: "'short'", wantWarning: "app.yml:1:11: warning\nclasses/z.yml stands in"},
		{name: "classes is a list", files: "classes: ab", wantError: "classes must be a list"},
		{name: "1 and true are two keys", files: params("out: {1: a, true: b}"), want: "{'1': 'a', 'True': 'b'}"},
		{name: "what cannot be read yet is not null", files: over("{out: [{a: null}]}", "{out: [{a: '${later}'}, {a: '${later}'}], later: 1}"), want: "[{'a': None}, {'a': 1}]"},
		{name: "appended items know their index", files: over("{out: [a]}", "{out: ['${key:}', {k: '${parentkey:}', f: '${fullkey:}'}]}"), want: "['a', 1, {'k': 2, 'f': 'out[2].f'}]"},
		{name: "every marker is replaced", files: params(`out: ["${escape:''}", "${escape:'a\nb'}", '${escape:a${escape:b}}']`), want: `['${}', '${a\nb}', '${a${b}}']`},
		{name: "yaml reads what is live inside a plain result", files: params("out: ${yaml:a}", "a: {l: '${if:1,[${b}]}'}", "b: {k: 1}"), want: `'l:\n- k: 1\n'`},
	})
}

func TestOmegaConfAcceptsWhatKapitanRefuses(t *testing.T) {
	runOmegaConf(t, []scenario{
		{name: "a date is its text", files: params("out: [2024-05-06, 2024-5-6t7:08:09Z]"), want: "['2024-05-06', '2024-5-6t7:08:09Z']"},
		{name: "a relative name in a target", files: "classes: [.a]\n-- classes/a.yml --\n" + params("out: 1"), want: "1"},
		{name: "an integer as a key", files: params("l: [a, b]", "i: 1", "out: ${l.${i}}"), want: "'b'"},
		{name: "a plain merge sees the parameters", files: params("v: 1", `out: "${merge:{a: '\\${v}', b: '\\${a}'},{c: 2}}"`), want: "{'a': 1, 'b': 1, 'c': 2}"},
		{name: "write adds a key to the root", files: params("m: {a: '\\\\\\${key:}'}", "w: ${write:out.x,m}"), want: "{'x': {'a': 'a'}}"},
		{name: "dict leaves a list of lists", files: params("out: ${dict:[[1]]}"), want: "[[1]]"},
		{name: "a scalar replaces oc.dict.values", files: over("{m: {a: 1}, out: '${oc.dict.values:m}'}", "{out: 2}"), want: "2"},
		{name: "an include cycle", files: "classes: [a]\n-- classes/a.yml --\nclasses: [b]\n-- classes/b.yml --\nclasses: [a]", wantError: "a.yml:1:11: error: classes form a cycle: a -> b -> a"},
		{name: "mappings that contain each other", files: params("a: {x: '${b}'}", "b: {y: '${a}'}"), wantError: "app.yml:2:10: error: references form a cycle: a.x -> b.y -> a.x"},
		{name: "a broken target blocks no other", files: params("out: 1") + "-- targets/other.yml --\n[", want: "1"},
	})
}

func TestOmegaConfResolvers(t *testing.T) {
	runOmegaConf(t, []scenario{
		{name: "a write may replace its caller", files: params("m: {a: 1}", "out: ${write:out,m}"), want: "{'a': 1}"},
		{name: "a scalar is not written", files: params("s: 1", "out: ${write:x,s}"), want: "'ERROR WHILE RESOLVING'", wantWarning: "app.yml:3:8: warning\nwrites nothing"},
		{name: "a write is seen by a later reader", files: params("early: ${via}", "via: ${m.a}", "n: {a: 2}", "w: ${write:m,n}", "out: ['${early}', '${m.a}']", "m: {a: 1}"), want: "[1, 2]"},
		{name: "integers have any size", files: params("out: ${add:9223372036854775807,true}"), want: "9223372036854775808"},
		{name: "access enters plain values and strings", files: params("out: ${access:p,1,-1}", `p: "${if:1,{1: 'abé'}}"`), want: "'é'"},
		{name: "oc.create reads its own YAML", files: params(`out: ["${oc.create:'[1.5e3, 2024-05-06]'}", "${oc.create:''}", '${oc.create:a}', '${oc.create:null}']`), want: "[[1500.0, '2024-05-06'], {}, {'a': None}, None]"},
		{name: "and refuses a repeated key", files: params(`out: "${oc.create:'{a: 1, a: 2}'}"`), wantError: "written twice"},
		{name: "oc.deprecated warns", files: params("a: [1]", "out: ${oc.deprecated:a.0,'$OLD_KEY is $NEW_KEY'}"), want: "1", wantWarning: "out is a[0]"},
		{name: "from_file changes line ends", files: params("out: ${from_file:a.txt}") + "-- ../a.txt --\na\r\nb\rc", want: `'a\nb\nc\n'`},
		{name: "and refuses a missing file", files: params("out: ${from_file:a.txt}"), wantError: "there is no file a.txt"},
		{name: "or has Kapitan's text for it", options: loader.Options{KapitanQuoting: true}, files: params("out: ${from_file:a.txt}"), want: "'FILE NOT EXISTS'", wantWarning: "there is no file a.txt"},
		{name: "yaml keeps a string a string", files: params("m: ['089', '?{env:x}']", "out: ${yaml:m}"), want: `'- "089"\n- "?{env:x}"\n'`},
		{name: "or has Kapitan's bytes", options: loader.Options{KapitanQuoting: true}, files: params("m: ['089']", "out: ${yaml:m}"), want: `'- 089\n'`},
		{name: "the last reading refuses ???", files: params("a: ???", `out: \\\${a}`), wantError: "a is still ???"},
		{name: "the name keeps only its own keys", files: params("_kapitan_: {name: {extra: 1}}", "out: ${_kapitan_.name.extra}"), want: "1"},
		{name: "without code, what needs it is open", options: loader.Options{NoCode: true}, files: params("out: ['a${mine:}', '${add:1,2}']") + "-- resolvers.py --\nraise SystemExit('add')", want: "['???', 3]"},
	})
}

func TestOmegaConfMessages(t *testing.T) {
	runOmegaConf(t, []scenario{
		{name: "a mistyped key", files: params("db: {host: h}", "out: x${db.hots}"), wantError: `app.yml:3:8: error: cannot resolve ${db.hots} in out: db has no key "hots"` + "\ndid you mean ${db.host}?"},
		{name: "a mistyped resolver", files: params("out: ${oc.selcet:a}"), wantError: `there is no resolver "oc.selcet"` + "\n" + `did you mean "oc.select"?`},
		{name: "a reclass path", files: params("db: {host: h}", "out: ${db:host}"), wantError: "write ${db.host}; --migrate"},
		{name: "a shell's variable", files: params("a: ${HOME}", "b: ${PORT:-80}"), wantError: "write ${escape:HOME}\nwrite ${escape:PORT:-80}"},
		{name: "a neighbour", files: params("db: {host: h, url: '${host}'}"), wantError: "write ${.host}"},
		{name: "above the top", files: params("out: ${..a}"), wantError: "lead above the top"},
		{name: "a plain value", files: params("out: ${p.a}", "p: '${if:1,{a: 1}}'"), wantError: "p is the result of a resolver\noc.create"},
		{name: "wrong arguments", files: params("out: ${if:a,b,c}"), wantError: "if does not take 3 arguments\n${if:CONDITION,VALUE}"},
		{name: "bad syntax", files: params("out: ${if:1,a=b}"), wantError: `app.yml:2:8: error: cannot read ${if:1,a=: "=" cannot stand there` + "\nin quotes"},
		{name: "a cycle", files: params("out: ${a}", "a: ${b}", "b: x${a}"), wantError: "references form a cycle: a -> b -> a\napp.yml:4:6: b is x${a}"},
		{name: "a list and a mapping", files: over("{out: [1]}", "{out: {a: 1}}"), wantError: "out is a mapping here, which cannot be merged onto a list\nit is a list there"},
		{name: "a schema violation has its line", files: params("kapitan:", "  compile: [{input_type: copy}]"), wantError: "app.yml:3:15: error\ninput_paths"},
		{name: "a dot in a file's name", files: "classes: [v1.2]\n-- classes/v1.2.yml --", wantError: "rename inventory/classes/v1.2.yml"},
	})
}

func TestOmegaConfReportsEachFaultOnce(t *testing.T) {
	inv := open(t, parseFiles(params("first: ${a}", "a: ${nope}", "copy: ${m}", "m: {x: '${neither}'}", "last: ${a}${m.x}")), loader.Options{Backend: backend.OmegaConf})
	_, err := inv.Load(t.Context(), "app")
	if all := diag.All(err); len(all) != 2 || all[0].Pos.Line != 3 || all[1].Pos.Line != 5 {
		t.Errorf("the faults are\n%s", render(all))
	}
}

func TestOmegaConfLimits(t *testing.T) {
	const values, text = "past the limit of 5 million values", "past the limit of 256 MiB of text"
	diamonds := "classes: [c0]\n-- classes/c40.yml --\n"
	for i := range 40 {
		diamonds += fmt.Sprintf("-- classes/c%d.yml --\nclasses: [c%d, c%[2]d]\n", i, i+1)
	}
	runOmegaConf(t, []scenario{
		{name: "too many values", files: "parameters:" + ladder("1", "["+strings.Repeat("'PREVIOUS', ", 10)+"]", 40), wantError: values},
		{name: "too much text", files: "parameters:" + ladder(strings.Repeat("x", 1<<20), "PREVIOUSPREVIOUS", 40), wantError: text},
		{name: "reading does not repeat itself", files: "parameters:" + ladder("''", "PREVIOUSPREVIOUS", 200) + "  out: ${a200}", want: "''"},
		{name: "or not for ever", files: "parameters:" + ladder("1", "${and:PREVIOUS,PREVIOUS,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1}", 60), wantError: "a60 expands\n" + values},
		{name: "lists that double", files: "parameters:" + ladder("[1]", "${merge:PREVIOUS,PREVIOUS}", 60), wantError: values},
		{name: "too deep", files: "parameters:" + ladder("1", "{k: 'PREVIOUS'}", 1001), wantError: "past the limit of 1000 levels"},
		{name: "a long chain", files: "parameters:" + ladder("1", "PREVIOUS", 49_000) + "  out: ${a49000}", want: "1"},
		{name: "too long a chain", files: "parameters:" + ladder("1", "PREVIOUS", 50_001), wantError: "a50001 needs a chain"},
		{name: "copies that never end", files: params("a: ${merge:${b}}", "b: {x: '${a.x}'}"), wantError: "needs a chain"},
		{name: "classes that are met too often", files: diamonds, wantError: "app.yml:1:11\n" + values},
	})
}

func TestOmegaConfListsDotFoldersAndLinks(t *testing.T) {
	dir := write(t, parseFiles("-- targets/.old/a.yml --\n-- ../more/b.yml --"))
	symlink(t, "../../more", dir, "targets/linked")
	inv, err := loader.Open(loader.Options{Dir: dir, Backend: backend.OmegaConf})
	if err != nil || !slices.Equal(inv.Names(), []string{"a", "app", "b"}) {
		t.Errorf("the targets are not a, app and b: %v", err)
	}
}

func TestOmegaConfDependsOn(t *testing.T) {
	dir := write(t, parseFiles("classes: [db]\n"+params("a: ${from_file:motd.txt}")+"-- ../motd.txt --\n-- classes/db.yml --\n-- classes/unused.yml --"))
	inv, err := loader.Open(loader.Options{Dir: dir, Backend: backend.OmegaConf, Types: builtinTypes(noVariables)})
	if err != nil {
		t.Fatal(err)
	}
	app := load(t, inv, "app")
	for path, want := range map[string]bool{
		"classes/db.yml": true, "classes/db/init.yml": true, "../motd.txt": true, "resolvers.py": true,
		"classes/db.yaml": false, "classes/unused.yml": false, "reclass-config.yml": false,
	} {
		if got := app.DependsOn(filepath.Join(dir, "inventory", path)); got != want {
			t.Errorf("app depends on %s: %v, want %v", path, got, want)
		}
	}
}

func TestACancelledLoadLeavesNoTrace(t *testing.T) {
	for _, backend := range backends {
		inv := open(t, sharing(1, 3), loader.Options{Backend: backend})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := inv.Load(ctx, "t0"); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", backend, err)
		}
		load(t, inv, "t0")
	}
}

func TestOutline(t *testing.T) {
	for backend, c := range map[string]struct{ text, want string }{
		backend.Reclass:   {"é${a:b} ${c:${d}}", "${a:b}=a.b ${d}=d ${c:${d}}="},
		backend.OmegaConf: {"é${.a} ${oc.select:c.d,${e}}", "${.a}=m.a ${e}=e ${oc.select:c.d,${e}}=c.d"},
	} {
		inv := open(t, parseFiles("classes: [db, nope]\n"+params("bad: ${")+"-- classes/db/init.yml --\n["), loader.Options{Backend: backend})
		outline := inv.Outline(inv.Files()[0])
		if links := outline.Classes; len(links) != 2 || links[0].Path != inv.Files()[1].Path || links[1].Path != "" || links[1].Entry.Pos().Column != 15 {
			t.Errorf("%s: the classes are %v", backend, links)
		}
		if len(outline.Problems) != 1 || outline.Problems[0].Pos.Line != 3 {
			t.Errorf("%s: the problems are %v", backend, outline.Problems)
		}
		var found []string
		for _, e := range inv.Expressions(c.text, []string{"m", "k"}) {
			found = append(found, c.text[e.Start:e.End]+"="+strings.Join(e.Path, "."))
		}
		if got := strings.Join(found, " "); got != c.want {
			t.Errorf("%s: the expressions are %s, want %s", backend, got, c.want)
		}
	}
}

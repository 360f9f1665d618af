package loader_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

// defining returns a resolvers.py whose resolver f is that Python expression.
func defining(f string) string {
	return "-- resolvers.py --\nimport os, time\nfrom omegaconf import *\ndef pass_resolvers():\n    return {'f': " + f + "}\n"
}

func TestPythonResolvers(t *testing.T) {
	proctest.Need(t, "python3")
	tree := params("out: ${f:${m}}", "m: {a: '${.b}', b: [1, 2], open: '???'}")
	runOmegaConf(t, []scenario{
		{name: "types come back", files: params("out: '${f:12345678901234567890123,-inf,{1: [null]}}'") + defining("lambda *a: [a, b'x', True]"), want: "[[12345678901234567890123, -inf, {1: [None]}], b'x', True]"},
		{name: "a handle reads on demand", files: tree + defining("lambda m: [str(m).replace('$', ''), len(m), list(m.keys()), m.a[-1], m.b[1:], m.get('open', 0), 'open' in m, m.b == [1, 2], hasattr(m, 'x')]"),
			want: `["{'a': '{.b}', 'b': [1, 2], 'open': '???'}", 3, ['a', 'b', 'open'], 2, [2], 0, False, True, False]`},
		{name: "a result may be live", files: params("out: ${p.b.0}", "p: ${f:${m}}", "m: {b: [1]}") + defining("lambda m: OmegaConf.merge(m, {'b': [3]})"), want: "3"},
		{name: "the stand-in", files: tree + defining("lambda m: [OmegaConf.to_container(m), OmegaConf.select(m, 'x', default=7), OmegaConf.create('[1e3]'), isinstance(m, DictConfig), isinstance(m, dict)]"),
			want: "[{'a': [1, 2], 'b': [1, 2], 'open': '???'}, 7, [1000.0], True, False]"},
		{name: "a resolver may register another", files: params("out: ${g:}") + defining("OmegaConf.register_new_resolver('g', lambda: 1)"), want: "1"},
		{name: "??? spreads through a resolver", files: params("out: ${f:}", "a: ${b}", "b: ???") + defining("lambda _root_: _root_.a"), want: "'???'"},
		{name: "an absent key", files: tree + defining("lambda m: m.opne"), wantError: "app.yml:2:8\nm has no value for the key 'opne'\n" + `did you mean "open"?`},
		{name: "an exception", files: params("out: ${f:}") + defining("lambda: 1 / 0"), wantError: "cannot resolve ${f:} in out: f raised ZeroDivisionError\nresolvers.py:4: in <lambda>"},
		{name: "another type", files: params("out: ${f:}") + defining("lambda: {1}"), wantError: "cannot hold a value of type set"},
		{name: "the tree is read-only", files: params("out: ${f:}") + defining("lambda _root_: setattr(_root_, 'a', 1)"), wantError: "f raised\ncannot change the inventory"},
		{name: "a cycle", files: params("out: ${f:}") + defining("lambda _root_: _root_.out"), wantError: "out needs its own value"},
		{name: "printing is a note", files: params("out: ${f:}") + defining("lambda: print('hello') or os.system('echo there')"), want: "0", wantWarning: "note: inventory/resolvers.py printed\nhello\nthere"},
		{name: "a crash", files: params("out: ${f:}") + defining("lambda: os._exit(3)"), wantError: "app.yml:2:8\nended without an answer"},
		{name: "a mistyped name", files: params("out: ${uper:a}") + defining("0, 'upper': str.upper"), wantError: `did you mean "upper"?`},
		{name: "a file that does not load", files: params("out: ${add:1,2}") + "-- resolvers.py --\nimport absent", want: "3", wantWarning: "resolvers.py:1: warning\nNo module named 'absent'"},
		{name: "the second place", files: params("out: ${f:}") + "-- ../system/omegaconf/resolvers/" + defining("os.getcwd")[3:] + "pass_resolvers = lambda: {'f': lambda: __name__}", want: "'resolvers'"},
		{name: "a neighbour replaces a built-in", files: params("out: ${add:1,2}") + "-- more.py --\ndef add(a, b): return 0\n-- resolvers.py --\nimport more\npass_resolvers = lambda: vars(more)", want: "0"},
		{name: "a computed name is refused", files: params("out: ${f:}") + defining("int, 'ad' + 'd': int"), wantError: "replaces the built-in resolver add"},
	})
}

func TestPythonStartsOnlyForItsOwnResolvers(t *testing.T) {
	t.Setenv("PURSER_PYTHON", filepath.Join(t.TempDir(), "absent"))
	runOmegaConf(t, []scenario{
		{name: "built-in", files: params("out: ${if:${not:0},${add:1,2}}") + defining("lambda a: a if not a else list(a)"), want: "3"},
		{name: "its own", files: params("out: ${f:}") + defining("int"), wantError: "cannot run absent\nPURSER_PYTHON"},
	})
}

func TestWhatPythonReadsIsRecorded(t *testing.T) {
	proctest.Need(t, "python3")
	dir := write(t, parseFiles(params("out: ${f:}")+"-- targets/plain.yml --\n-- ../a.txt --\n"+defining("lambda: open('a.txt').read()")))
	inv, err := loader.Open(loader.Options{Dir: dir, Backend: backend.OmegaConf, Types: builtinTypes(noVariables)})
	if err != nil {
		t.Fatal(err)
	}
	app, plain, read := load(t, inv, "app"), load(t, inv, "plain"), filepath.Join(dir, "a.txt")
	if !app.DependsOn(read) || app.DependsOn(filepath.Join(dir, "b.txt")) || plain.DependsOn(read, filepath.Join(dir, "inventory/resolvers.py")) {
		t.Error("only app depends on a.txt and resolvers.py")
	}
}

func TestACallIsCancelledAndPythonStartsAgain(t *testing.T) {
	proctest.Need(t, "python3")
	started := filepath.Join(t.TempDir(), "started")
	inv := open(t, parseFiles(params("out: ${f:0}")+"-- targets/slow.yml --\n"+params("out: ${f:600}")+
		defining("lambda s: open(r'"+started+"', 'w').close() or time.sleep(s)")), loader.Options{Backend: backend.OmegaConf})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, err := os.Stat(started); err != nil && ctx.Err() == nil; _, err = os.Stat(started) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := inv.Load(ctx, "slow"); !errors.Is(err, context.Canceled) {
		t.Errorf("the load ended with %v", err)
	}
	if got := out(load(t, inv, "app")); got != "None" {
		t.Errorf("out is %s", got)
	}
}

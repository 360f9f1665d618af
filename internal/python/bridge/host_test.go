package bridge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A testRun is a project folder with the targets a, b and c. The scripts in cmd/purser use the real host.
type testRun struct {
	t testing.TB
	*Interpreter
}

// newRun returns a run whose component c has that source, beside further pairs of file name and text.
func newRun(t testing.TB, source string, files ...string) testRun {
	t.Helper()
	python := proctest.PythonForKadet()
	if python == "" {
		proctest.Missing(t, proctest.KadetNeeds)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := testRun{t, &Interpreter{Program: python, Dir: dir}}
	t.Cleanup(r.Close)
	for files = append(files, "c/__init__.py", source, "staging/earlier", ""); len(files) > 0; files = files[2:] {
		r.write(files[0], files[1])
	}
	return r
}

func useKadet(t *testing.T) {
	path := t.TempDir()
	if err := proctest.WriteKadet(path); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PYTHONPATH", path)
}

func (r testRun) write(name, text string) {
	r.t.Helper()
	path := filepath.Join(r.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		r.t.Fatal(err)
	}
}

// A testTarget is the Host of one Bridge.
type testTarget struct {
	*Bridge
	name     string
	params   value.Value
	refusal  error    // the answer to "untracked"
	resolved []string // the documents that were asked for
	reads    []string // each is "KIND NAME"
}

func (r testRun) target(name string) *testTarget {
	target := &testTarget{name: name}
	target.Bridge = New(r.Interpreter, target)
	r.t.Cleanup(func() { target.Close() })
	return target
}

func (h *testTarget) run(ctx context.Context, params value.Value) (value.Value, error) {
	h.params = params
	dir := h.interpreter.Dir
	project := value.NewMap(
		value.Field("search_paths", value.NewList(value.NewString(dir))),
		value.Field("bytecode_folder", value.NewString(filepath.Join(dir, "bytecode"))))
	return h.Call(ctx, "run_component", project, value.NewString(filepath.Join(dir, "c")))
}

// evaluator is a component that evaluates its input_params.
const evaluator = "\ndef main(expression): return eval(expression)\n"

// want runs an evaluator in a process of its own.
func (r testRun) want(name, expression, want string) {
	r.t.Helper()
	target := r.target(name)
	defer target.Close()
	if got, err := target.run(r.t.Context(), value.NewString(expression)); err != nil || pyfmt.Repr(got) != want {
		r.t.Errorf("%s: got %s, %v, want %s", expression, pyfmt.Repr(got), err, want)
	}
}

func (h *testTarget) Display(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, h.interpreter.Dir+string(filepath.Separator)))
}

func (h *testTarget) Answer(_ context.Context, call string, args value.Value) (answer Answer, err error) {
	switch subject := Item(args, 0); call {
	case "target":
		staging := filepath.Join(h.interpreter.Dir, "staging")
		answer.Value = value.NewMap(value.Field("name", value.NewString(h.name)), value.Field("staging", value.NewString(staging)))
	case "input_params":
		answer.Value = h.params
	case "target_names":
		answer.Value = value.NewList(value.NewString("a"), value.NewString("b"), value.NewString("c"))
	case "document":
		h.resolved = append(h.resolved, subject.Text())
		answer.Value = value.NewMap(value.Field("parameters", value.NewMap(value.Field("name", subject))))
	case "depend":
		for _, read := range subject.Items() {
			h.reads = append(h.reads, Item(read, 0).Text()+" "+h.Display(Item(read, 1).Text()))
		}
	case "untracked":
		err = h.refusal
	}
	return answer, err
}

// component returns one target of a new run, and a function that runs its component.
func component(t testing.TB, source string) (*testTarget, func(params value.Value) (value.Value, error)) {
	t.Helper()
	target := newRun(t, source).target("a")
	return target, func(params value.Value) (value.Value, error) { return target.run(t.Context(), params) }
}

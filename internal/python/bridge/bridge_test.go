package bridge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

var noParams = value.NewMap()

func TestAChildThatDiesIsReportedAndReplaced(t *testing.T) {
	_, run := component(t, `
import os
def main(params):
    if params:
        print("last words")
        os._exit(7)
    return "alive"
`)
	_, err := run(value.NewBool(true))
	d, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || !strings.Contains(d.Message, "exit status 7") || d.Detail != "last words" {
		t.Fatalf("got %#v", err)
	}
	if got, err := run(noParams); err != nil || got.Text() != "alive" {
		t.Errorf("the next call gave %s, %v", pyfmt.Repr(got), err)
	}
}

func TestAChildThatDiesBeforeItsForkDoesNotHang(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no fork")
	}
	t.Parallel()
	_, run := component(t, `
import os, time
def main():
    if os.fork() == 0:
        while os.path.exists(__file__):
            time.sleep(0.05)
    os._exit(0)
`)
	_, err := run(noParams)
	if err == nil || !strings.Contains(err.Error(), "exited without an answer") {
		t.Errorf("got %v", err)
	}
}

func TestCloseEndsAChildThatWillNotExit(t *testing.T) {
	t.Parallel()
	bridge, run := component(t, `
import threading
def main():
    threading.Thread(target=threading.Event().wait).start()
`)
	if _, err := run(noParams); err != nil {
		t.Fatal(err)
	}
	child := bridge.child
	bridge.Close()
	if child.status == nil {
		t.Error("the child was not killed")
	}
}

// cancelledBy returns a context that ends when a file appears.
func cancelledBy(t *testing.T, path string) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if _, err := os.Stat(path); err == nil {
				cancel()
			}
		}
	}()
	return ctx
}

func TestCancellingStopsAnEndlessComponent(t *testing.T) {
	t.Parallel()
	target, _ := component(t, "def main():\n    open('started', 'w').close()\n    while True: pass\n")
	ctx := cancelledBy(t, filepath.Join(target.interpreter.Dir, "started"))
	for _, when := range []string{"during", "before"} {
		if _, err := target.run(ctx, noParams); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled %s the call: got %v", when, err)
		}
	}
}

func TestOnlyTheEndOfLongOutputIsKept(t *testing.T) {
	target, run := component(t, "def main():\n    for i in range(20000): print('line', i)")
	if _, err := run(noParams); err != nil {
		t.Fatal(err)
	}
	printed := target.Close()
	if len(printed) > maxPrinted+100 || !strings.HasPrefix(printed, "(earlier output is left out)\nline ") || !strings.HasSuffix(printed, "line 19999") {
		t.Errorf("got %d bytes: %.60q", len(printed), printed)
	}
}

func TestThreadsMayCallPurser(t *testing.T) {
	_, run := component(t, `
from concurrent.futures import ThreadPoolExecutor
from kapitan.resources import inventory
def main():
    return "".join(ThreadPoolExecutor(4).map(lambda name: inventory(None, name)["parameters"]["name"], "abc" * 50))
`)
	if got, err := run(noParams); err != nil || got.Text() != strings.Repeat("abc", 50) {
		t.Errorf("got %s, %v", pyfmt.Repr(got), err)
	}
}

func TestOnlyTheTargetsThatAreReadAreResolved(t *testing.T) {
	useKadet(t)
	host, run := component(t, `
import json, kapitan.inputs.kadet
from kapitan.inputs.kadet import Dict, inventory, inventory_global
def main(expression):
    everything = inventory_global()
    copied = dict(dict.items(everything))  # as C code copies it
    return eval(expression)
`)
	steps := []struct {
		expression, want string
		resolved         []string
	}{
		{`list(everything), len(everything), "b" in everything`, `[['a', 'b', 'c'], 3, True]`, nil},
		{`inventory().parameters.name, type(inventory()) is Dict`, `['a', True]`, []string{"a"}},
		{`kapitan.inputs.kadet.inventory_frozen().data.parameters.name`, `'a'`, []string{"a"}},
		{`json.dumps(copied["c"])`, `'{"parameters": {"name": "c"}}'`, []string{"a", "c"}},
		{`[dict.get(t, "parameters").name for t in everything.values()]`, `['a', 'b', 'c']`, []string{"a", "c", "b"}},
		{`dict(dict.items(inventory_global(True))) == copied`, `True`, []string{"a", "c", "b", "a", "b", "c"}},
	}
	for _, step := range steps {
		got, err := run(value.NewString(step.expression))
		if err != nil || pyfmt.Repr(got) != step.want || !slices.Equal(host.resolved, step.resolved) {
			t.Errorf("%s: got %s, %v, and resolved %v", step.expression, pyfmt.Repr(got), err, host.resolved)
		}
	}
}

func TestAllDocumentsActAsAPlainDict(t *testing.T) {
	t.Parallel()
	r := newRun(t, `
import copy, json, pickle, pydantic, yaml
from kapitan.resources import inventory
plain = {name: {"parameters": {"name": name}} for name in "abc"}
class Holder(pydantic.BaseModel):
    all: dict
def main(expression):
    return eval(expression, globals(), {"d": inventory()}) == eval(expression, globals(), {"d": copy.deepcopy(plain)})`)
	for _, expression := range []string{
		"d", "repr(d)", "json.dumps(d)", "yaml.dump(d)", "yaml.safe_dump(d)", "yaml.safe_dump(dict(d))", "yaml.safe_dump({**d})",
		"yaml.safe_dump(d.get('b'))", "yaml.safe_dump(list(d.values()))", "yaml.safe_dump(d.pop('a')), len(d)", "repr(d | {1: 2}), repr({1: 2} | d)",
		"repr(copy.deepcopy(d)), repr(pickle.loads(pickle.dumps(d)))", "Holder(all=d).all['b']['parameters']", "d['a'].update(x=1), d['a']",
	} {
		r.want("a", expression, "True")
	}
}

func BenchmarkTarget(b *testing.B) {
	bridge, run := component(b, "def main(): return {'a': 1}")
	for b.Loop() {
		if _, err := run(noParams); err != nil {
			b.Fatal(err)
		}
		bridge.Close()
	}
}

package bridge

import (
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/value"
)

const filterSource = `"""def upper(x): it's a docstring"""
import json, yaml as format
from os.path import (
    basename,  # lower
    dirname as folder)
from toml import dumps

alias, other = basename, str.title("a")
if True:
    async def inner(): pass
    table = lambda x: x

def show(value, indent=None):
    default = ", ".join(value)
    def first(): pass
    global late
    return default \
or list(value)
class Thing:
    def replace(self): pass
last = show
`

func TestBindings(t *testing.T) {
	for _, source := range []string{filterSource, "\ufeff" + strings.ReplaceAll(filterSource, "\n", "\r\n")} {
		found := scanBindings(source)
		for name := range strings.FieldsSeq("basename folder dumps alias other inner table show late last") {
			if !found.mayInclude(name) {
				t.Errorf("%s was missed", name)
			}
		}
		for name := range strings.FieldsSeq("upper json yaml format lower toml title indent default join first list replace") {
			if found.mayInclude(name) {
				t.Errorf("%s would start Python", name)
			}
		}
	}
}

func TestBindingsGiveUpOnComputedNames(t *testing.T) {
	for _, source := range []string{"from x import *", "def f():\n  globals()['a' + 'b'] = f", "exec(text)", "x = (\ndef f(): pass"} {
		if !scanBindings(source).mayInclude("ab") {
			t.Errorf("%q cannot be judged by its text", source)
		}
	}
}

func FuzzBindings(f *testing.F) {
	f.Add(filterSource)
	f.Fuzz(func(t *testing.T, source string) {
		if !scanBindings("def wanted(): pass\n" + source).mayInclude("wanted") {
			t.Error("a function on the first line was missed")
		}
	})
}

func TestHasStartsPythonOnlyForALikelyName(t *testing.T) {
	proctest.Need(t, "python3")
	filters := NewFilters(newHost(t, map[string]string{defaultFilterFile: "from os import sep\ndef pad(s, n=1): return s.center(n)"}))
	defer filters.Close()
	for _, step := range []struct {
		name         string
		has, started bool
	}{{"center", false, false}, {"sep", false, true}, {"pad", true, true}} {
		has, err := filters.Has(t.Context(), step.name)
		if started := filters.bridge.child != nil; err != nil || has != step.has || started != step.started {
			t.Errorf("%s: has %v, started %v, error %v", step.name, has, started, err)
		}
	}
	got, err := filters.Call(t.Context(), "pad", []value.Value{value.NewString("x")}, value.NewMap(value.Field("n", value.NewInt(3))))
	if err != nil || got.Text() != " x " {
		t.Errorf("got %q, %v", got.Text(), err)
	}
}

func TestFiltersWorkAgainAfterTheChildDied(t *testing.T) {
	proctest.Need(t, "python3")
	filters := NewFilters(newHost(t, map[string]string{defaultFilterFile: "import os\ndef die(): os._exit(1)\ndef live(): return True"}))
	defer filters.Close()
	if _, err := filters.Call(t.Context(), "die", nil, value.Value{}); err == nil {
		t.Fatal("no error")
	}
	if got, err := filters.Call(t.Context(), "live", nil, value.Value{}); err != nil || !got.Bool() {
		t.Errorf("got %v, %v", got.Bool(), err)
	}
}

package pycode

import (
	"strings"
	"testing"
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

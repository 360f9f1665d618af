package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/purser-dev/purser/"

// layers is the diagram of docs/architecture.md, from the top. A package belongs to the longest name that
// it starts with. It may import its own group and lower layers, but no other group of its own layer.
var layers = [][]string{
	{"cmd", "bench", "examples"},
	{"internal/cli"},
	{"internal/lsp"},
	{"pkg/project"},
	{"internal/review", "internal/config"},
	{"internal/compile"},
	{"pkg/compile"},
	{"internal/inventory/loader"},
	{"pkg/inventory"},
	{"internal/inventory", "internal/refs", "internal/input"},
	{"pkg/refs", "internal/inventory/settings"},
	{"internal/lang", "internal/python"},
	{"internal/codec"},
	{"internal/files"},
	{"internal/proc", "internal/suggest"},
	{"internal/python/pyfmt", "internal/python/fnmatch", "internal/python/pyre"},
	{"pkg/value"},
	{"pkg/diag"},
}

func place(pkg string) (layer int, group string) {
	for i, groups := range layers {
		for _, name := range groups {
			if strings.HasPrefix(pkg+"/", name+"/") && len(name) > len(group) {
				layer, group = i, name
			}
		}
	}
	return layer, group
}

func TestImportsPointDown(t *testing.T) {
	for pkg, imports := range importsOfModule(t) {
		layer, group := place(pkg)
		if group == "" && len(imports) > 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range imports {
			if otherLayer, otherGroup := place(imported); otherGroup != group && otherLayer <= layer {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}

// The command line may print, but what it does is what a program can do through pkg/.
func TestCommandsGoThroughTheLibrary(t *testing.T) {
	stages := []string{"internal/compile", "internal/inventory", "internal/refs", "internal/input", "internal/lang", "internal/review"}
	for pkg, imports := range importsOfModule(t) {
		for _, imported := range imports {
			if _, group := place(imported); strings.HasPrefix(pkg, "internal/cli") && slices.Contains(stages, group) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

func TestInternalStaysSmall(t *testing.T) {
	entries, err := os.ReadDir("../../internal")
	if err != nil || len(entries) > 14 {
		t.Errorf("internal/ has %d entries, %v", len(entries), err)
	}
}

func importsOfModule(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		var own []string
		for path := range strings.FieldsSeq(line) {
			if short, ok := strings.CutPrefix(path, module); ok {
				own = append(own, short)
			}
		}
		all[own[0]] = own[1:]
	}
	return all
}

//go:build unix

package project_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/compile"
)

func steps(entries ...string) string {
	return "classes: [base]\nparameters:\n  kapitan:\n    compile:\n      - {" + strings.Join(entries, "}\n      - {") + "}"
}

// Each target mixes steps that are skipped one by one, and that read each other's files.
func stepEdits() []edit {
	const (
		values   = `input_type: jsonnet, input_paths: [values.jsonnet], output_path: ../../tmp`
		chart    = `input_type: helm, input_paths: [chart], output_path: ., helm_values_files: [values.yaml], helm_values: {tag: '?{env:word}'}`
		scratch  = `input_type: helm, input_paths: [chart], output_path: ../../raw, helm_values: {size: '${size}'}`
		patch    = `input_type: jsonnet, input_paths: [patch.jsonnet], output_path: .`
		trim     = `input_type: remove, input_paths: [compiled/chart/web/templates/extra.yaml], ignore_missing: true`
		first    = `input_type: kadet, input_paths: [component], output_path: one`
		second   = `input_type: kadet, input_paths: [component], output_path: two, input_params: {file: data/b.txt}`
		script   = `input_type: external, input_paths: [/bin/sh], output_path: ., args: [list.sh, '\${compiled_target_dir}'], reads: [list.sh, 'data/*.txt']`
		text     = `input_type: copy, input_paths: [data/a.txt], output_path: .`
		template = "data: {motd: '{{ .Files.Get \"motd\" }}', values: '{{ toJson .Values }}'}"
	)
	return []edit{
		{"inventory/classes/base.yml", []string{"parameters: {size: 1, other: 1}", "parameters: {size: 1, other: 2}", "parameters: {size: 2, other: 2}"}},
		{"inventory/targets/chart.yml", []string{steps(chart, trim, text), steps(text, chart), steps(chart, trim)}},
		{"inventory/targets/patched.yml", []string{steps(scratch, patch), steps(values, scratch, patch)}},
		{"inventory/targets/python.yml", []string{steps(first, text, second), steps(second), steps(second, first)}},
		{"inventory/targets/script.yml", []string{steps(text, script), steps(script, text)}},
		{"inventory/targets/a-reader.yml", []string{steps(`input_type: copy, input_paths: [compiled/script, compiled/chart], output_path: .`)}},
		{"chart/Chart.yaml", []string{"{apiVersion: v2, name: web, version: 1.0.0}"}},
		{"chart/templates/o.yaml", []string{template, template + "\nkind: A"}},
		{"chart/templates/extra.yaml", []string{"a: 1", "", "a: 2"}},
		{"chart/motd", []string{"one", "two"}},
		{"values.yaml", []string{"a: 1", "a: 2"}},
		{"values.jsonnet", []string{"{v: {a: 1}}", "{v: {a: 2}}"}},
		{"patch.jsonnet", []string{`local kap = import 'lib/kapitan.libjsonnet';
			{o: [kap.dir_files_read('raw/web/templates'), kap.dir_files_read('tmp'), importstr 'data/a.txt']}`}},
		{"component/__init__.py", []string{`
import glob, os
from kapitan.inputs.kadet import load_from_search_paths
from kapitan.resources import inventory
helper = load_from_search_paths("helper")
def main(params):
    os.calls = getattr(os, "calls", 0) + 1
    name = params.get("file", "data/a.txt")
    text = open(name).read() if os.path.exists(name) else None
    return {"o": [os.calls, text, helper.N, sorted(glob.glob("data/*.yml")), os.environ.get("REGION"), inventory([], "python")["parameters"]["size"]]}`}},
		{"lib/helper/__init__.py", []string{"N = 1", "N = 2"}},
		{"list.sh", []string{`ls "$1" > "$1/list"; ls data/*.txt >> "$1/list"`, `cat data/*.txt > "$1/list"`}},
		{"data/a.txt", []string{"one", "two"}},
		{"data/b.txt", []string{"", "one", "two"}},
		{"data/c.yml", []string{"", "a: 1"}},
		{"refs/word", []string{"data: one", "data: two"}},
	}
}

// Each edit is to a file outside the folder that the step names.
func indirectEdits() []edit {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: "
	return []edit{
		{"inventory/classes/base.yml", []string{"{}"}},
		{"inventory/targets/overlay.yml", []string{steps(`input_type: kustomize, input_paths: [overlay], output_path: .`)}},
		{"overlay/kustomization.yaml", []string{"{resources: [../base], components: [../part]}"}},
		{"base/kustomization.yaml", []string{"resources: [a.yaml]"}},
		{"base/a.yaml", []string{object + "{k: one}}", object + "{k: two}}"}},
		{"part/kustomization.yaml", []string{"{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, configMapGenerator: [{name: b, envs: [b.env]}]}"}},
		{"part/b.env", []string{"A=1", "A=2"}},
		{"inventory/targets/cue.yml", []string{steps(`input_type: cuelang, input_paths: [module/app], output_path: .`)}},
		{"module/cue.mod/module.cue", []string{"module: \"example.org/m\"\nlanguage: version: \"v0.9.0\""}},
		{"module/app/a.cue", []string{"package app\nimport \"example.org/m/lib\"\na: lib.n"}},
		{"module/lib/n.cue", []string{"package lib\nn: 1", "package lib\nn: 2"}},
		{"module/parent.cue", []string{"", "package app\nb: 1", "package app\nb: 2"}},
		{"inventory/targets/a-filter.yml", []string{steps(`input_type: jinja2, input_paths: [page], output_path: .`)}},
		{"page", []string{"{{ 'compiled/overlay/*' | contents }} {{ 'note' | contents }}"}},
		{"lib/jinja2_filters.py", []string{"import glob\ndef contents(pattern): return [open(name).read() for name in sorted(glob.glob(pattern))]"}},
		{"note", []string{"", "one", "two"}},
	}
}

func TestSkippingOverlaysPackagesAndFiltersEqualsNoCache(test *testing.T) {
	for _, program := range []string{"kustomize", "cue", "python3"} {
		proctest.Need(test, program)
	}
	t := newTrial(test, rand.NewPCG(3, 7))
	changes := t.putAll(indirectEdits())
	t.plain.outcome(t.env, compile.Options{NoCache: true})
	if text, _ := t.cached.outcome(t.env, t.options); strings.Count(text, "k: one") != 2 {
		t.Fatalf("the project does not compile:\n%s", text)
	}
	t.shuffleAndCompare(changes)
	if t.skipped < t.compiles {
		t.Errorf("only %d targets were skipped in %d compiles", t.skipped, t.compiles)
	}
}

// putAll writes each file's first content, and returns the changes that lead through the others.
func (t *trial) putAll(edits []edit) (changes []change) {
	for _, e := range edits {
		t.put(e.file, e.contents[0])
		changes = append(changes, slices.Repeat(t.fileChanges([]edit{e}), len(e.contents)-1)...)
	}
	return changes
}

func TestSkippingStepsOfProgramsEqualsNoCache(test *testing.T) {
	proctest.Need(test, "helm")
	proctest.Need(test, "python3")
	t := newTrial(test, rand.NewPCG(2, 7))
	changes := append(t.putAll(stepEdits()),
		cycle("a variable", func(text string) { t.Setenv("REGION", text) }, "", "eu"),
		cycle("an env value", func(text string) { t.env["KAPITAN_VAR_word"] = text }, "", "tan"),
		change{"a removed output", func() { t.put("compiled/chart/web/templates/o.yaml", "") }},
		change{"an edited output", func() { t.put("compiled/script/list", "edited") }},
	)
	t.plain.outcome(t.env, compile.Options{NoCache: true})
	if text, _ := t.cached.outcome(t.env, t.options); !strings.Contains(text, "compiled/a-reader/list") {
		t.Fatalf("the project does not compile:\n%s", text)
	}
	t.shuffleAndCompare(changes)
	if t.skipped < t.compiles {
		t.Errorf("only %d targets were skipped in %d compiles", t.skipped, t.compiles)
	}
}

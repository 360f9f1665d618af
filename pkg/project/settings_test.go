package project_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/refs"
)

const oneStep = "compile: [{input_type: jsonnet, input_paths: [app.jsonnet], output_path: .}]"

func openScratch(t *testing.T, o project.Options, files map[string]string) (*project.Project, string) {
	t.Helper()
	o.Dir = scratchProject(files)
	t.Cleanup(func() { os.RemoveAll(o.Dir) })
	o.LookupEnv = func(string) (string, bool) { return "", false }
	p, err := project.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return p, o.Dir
}

func TestSettingsFillOnlyOptionsThatAreZero(t *testing.T) {
	for name, c := range map[string]struct {
		project project.Options
		compile compile.Options
		folder  string
		targets []string
	}{
		"none given":  {folder: "out", targets: []string{"a"}},
		"both given":  {compile: compile.Options{OutputPath: "mine", Selection: compile.Selection{Targets: []string{"b"}}}, folder: "mine", targets: []string{"b"}},
		"no settings": {project: project.Options{IgnoreSettings: true}, targets: []string{"a", "b"}},
	} {
		p, dir := openScratch(t, c.project, map[string]string{
			".kapitan":                "compile: {output-path: out, labels: [tier=web]}",
			"inventory/targets/a.yml": "parameters: {kapitan: {labels: {tier: web}, " + oneStep + "}}",
			"inventory/targets/b.yml": "parameters: {kapitan: {" + oneStep + "}}",
			"app.jsonnet":             "{o: {a: 1}}",
		})
		c.compile.NoCache = true
		result, err := p.Compile(t.Context(), c.compile)
		if err == nil {
			_, err = os.Stat(filepath.Join(dir, c.folder, "compiled", c.targets[0], "o.yaml"))
		}
		if err != nil || !slices.Equal(result.Targets, c.targets) {
			t.Errorf("%s: compiled %v, %v", name, result.Targets, err)
		}
	}
}

// labelBackend stores the label of its settings in place of a secret.
type labelBackend struct{ hexBackend }

func (labelBackend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	return refs.Record{Data: draft.Settings.Get("label").Text()}, nil
}

func TestBackendFromOutsideGetsItsSettings(t *testing.T) {
	p, dir := openScratch(t, project.Options{}, map[string]string{
		"inventory/targets/a.yml": "parameters: {kapitan: {secrets: {mine: {label: blue}}, " + oneStep + "}}",
		"app.jsonnet":             "{o: {a: '?{mine:pw||random}'}}",
	})
	if err := p.Registry().Register("mine", labelBackend{}); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Compile(t.Context(), compile.Options{NoCache: true}); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, "refs/pw")); string(got) != "data: blue\nencoding: original\ntype: mine\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

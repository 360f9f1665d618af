package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/input/builtin"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
)

func TestRenderSkipsWhatIsFreshAndPublishesNothing(t *testing.T) {
	proctest.Need(t, "sh")
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	dir := t.TempDir()
	target := func(step string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("parameters: {kapitan: {compile: [{output_path: ., " + step + "}]}}")}
	}
	err := os.CopyFS(dir, fstest.MapFS{
		"inventory/targets/a.yml": target("input_type: copy, input_paths: [a]"),
		"inventory/targets/b.yml": target("input_type: copy, input_paths: [b]"),
		"inventory/targets/c.yml": target("input_type: external, input_paths: [/bin/sh], args: [c], reads: [c]"),
		"a":                       {Data: []byte("now")}, "b": {Data: []byte("now")}, "c": {},
	})
	registry := wiring.Registry(dir, os.LookupEnv)
	p := engine.Project{
		Dir: dir, Inputs: builtin.Types, Refs: session.Options{Dir: dir, Registry: registry, RefsPath: "refs", FileRefsPath: "secrets", LookupEnv: os.LookupEnv},
		Inventory: loader.Options{Dir: dir, Path: "inventory", Types: wiring.Settings(registry)},
	}
	if _, failure := p.Compile(t.Context(), compile.Options{}); errors.Join(err, failure) != nil {
		t.Fatal(err, failure)
	}

	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("later"), 0o644); err != nil {
		t.Fatal(err)
	}
	var got []string
	list := func(rendered []engine.File) error {
		for _, file := range rendered {
			data, _ := file.Read()
			got = append(got, file.Name+": "+string(data))
		}
		return nil
	}
	result, err := p.Render(t.Context(), compile.Options{}, list)
	if err != nil || !slices.Equal(got, []string{"a/a: later", "b/b: now"}) || !slices.Equal(result.Skipped, []string{"b", "c"}) {
		t.Errorf("rendered %q and skipped %q: %v", got, result.Skipped, err)
	}
	if published, _ := os.ReadFile(filepath.Join(dir, "compiled/a/a")); string(published) != "now" {
		t.Errorf("compiled/a/a holds %q", published)
	}
}

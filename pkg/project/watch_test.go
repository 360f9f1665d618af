package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
)

func TestWatchFollowsTheLock(t *testing.T) {
	p, dir := openScratch(t, project.Options{}, map[string]string{
		"inventory/targets/a.yml": "parameters: {kapitan: {dependencies: [{type: git, source: upstream, output_path: vendor}]}}",
	})
	watch := p.Watch()
	if _, err := watch.Compile(t.Context(), compile.Options{NoCache: true}); err != nil {
		t.Fatal(err)
	}
	if path, changed := watch.Changed(); changed {
		t.Fatalf("%s changed by itself", path)
	}
	must(os.WriteFile(filepath.Join(dir, "purser.lock"), nil, 0o600))
	if path, _ := watch.Changed(); path != "purser.lock" {
		t.Errorf("the change is %q", path)
	}
}

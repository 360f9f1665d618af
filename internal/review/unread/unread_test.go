package unread

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/compile"
)

func TestIsSlip(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"replcas", "replicas"}: true, {"replica", "replicas"}: true, {"imagetag", "imageTag"}: true, {"image-tag", "image_tag"}: true,
		{"node2", "node1"}: false, {"db1_host", "db_host"}: false, {"_image", "image"}: false, {"des", "dev"}: false, {"region", "version"}: false,
	} {
		if isSlip(names[0], names[1]) != want {
			t.Errorf("%v: want %v", names, want)
		}
	}
}

func TestNoStepRunsWhereCodeMustNot(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"inventory/classes/app.yml": {Data: []byte("parameters: {replicas: 2}")},
		"inventory/targets/a.yml":   {Data: []byte("{classes: [app], parameters: {replcas: 9}}")},
	}); err != nil {
		t.Fatal(err)
	}
	p := engine.Project{Dir: dir, Inventory: loader.Options{Dir: dir, Path: "inventory", NoCode: true}, Inputs: func() []input.Type {
		t.Fatal("a compile was started")
		return nil
	}}
	if found, err := Find(t.Context(), p, compile.Options{}); found != nil || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}

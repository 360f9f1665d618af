package inventory_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/pkg/inventory"
)

// write makes a project whose inventory folder holds files.
func write(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, "inventory", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t testing.TB, files map[string]string, o inventory.Options) *inventory.Inventory {
	t.Helper()
	o.Dir = write(t, files)
	if o.LookupEnv == nil {
		o.LookupEnv = func(string) (string, bool) { return "", false }
	}
	inv, err := inventory.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

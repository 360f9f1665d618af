package venv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestItemsBecomePipsArguments(t *testing.T) {
	dir := project(t, map[string]string{"kadet": "a script of that name", "deps/base.in": "", "a.whl": ""})
	r := Requirements{Dir: dir, Items: []string{"kadet", "box >= 7", "deps/base.in", "missing.txt", "a.whl", "--no-index", "-f my wheels"}}
	want := []string{"kadet", "box >= 7", "-r", "deps/base.in", "-r", "missing.txt", "a.whl", "--no-index", "-f", "my wheels"}
	if got := r.arguments(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEveryLocalSourceDecidesTheEnvironment(t *testing.T) {
	files := map[string]string{
		"deps/all.txt":  "\ufeff-r base.txt # shared\r\n--constraint=pins.txt\r\n# -r old.txt\r\n-r https://example.com/r.txt\r\n",
		"deps/base.txt": "-r all.txt\nwheels/a.whl[extra]\nb @ https://example.com/b.whl\n",
		"deps/pins.txt": "", "wheels/a.whl": "",
	}
	r := Requirements{Dir: project(t, files), Items: []string{"deps/all.txt"}}
	before, sources, err := r.locate()
	if err != nil || len(sources) != len(files) {
		t.Fatalf("got %q, %v", sources, err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(r.Dir, name), []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		after, _, _ := r.locate()
		if after == before {
			t.Errorf("a change to %s was missed", name)
		}
		before = after
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	_, _, err := Requirements{Dir: t.TempDir(), Items: []string{"requirements.txt"}}.Python()
	if err == nil || !strings.Contains(err.Error(), "requirements.txt, which the python-requirements name") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyUnusedEnvironmentsAreDropped(t *testing.T) {
	dir, long := project(t, map[string]string{"old/x": "", "used/x": ""}), time.Now().Add(-2*unusedFor)
	markUsed(filepath.Join(dir, "used"))
	for _, name := range []string{"old", "used"} {
		if err := os.Chtimes(filepath.Join(dir, name), long, long); err != nil {
			t.Fatal(err)
		}
	}
	dropUnused(dir)
	if left, err := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "used" {
		t.Errorf("got %v: %v", left, err)
	}
}

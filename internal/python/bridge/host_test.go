package bridge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// testHost is a project folder with the targets a, b and c. The scripts in cmd/purser use the real host.
type testHost struct {
	input.Host
	dir       string
	refusal   error // what Untracked returns
	untracked int
	resolved  []string
	notes     []*diag.Diagnostic
}

func newHost(t testing.TB, files map[string]string) *testHost {
	t.Helper()
	host := &testHost{dir: t.TempDir()}
	for name, text := range files {
		path := filepath.Join(host.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return host
}

func (h *testHost) Settings() input.Settings {
	return input.Settings{Target: "a", Dir: h.dir, SearchPaths: []string{h.dir}, SearchFlag: []string{"."}}
}
func (h *testHost) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }
func (h *testHost) Warn(d *diag.Diagnostic)              { h.notes = append(h.notes, d) }
func (h *testHost) TargetNames() []string                { return []string{"a", "b", "c"} }

func (h *testHost) Display(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, h.dir+string(filepath.Separator)))
}

func (h *testHost) Untracked(string) error {
	h.untracked++
	return h.refusal
}

func (h *testHost) Document(name string, _ input.Use) (value.Value, error) {
	h.resolved = append(h.resolved, name)
	return value.NewMap(value.Field("parameters", value.NewMap(value.Field("name", value.NewString(name))))), nil
}

// component returns a bridge whose project has that source in c/__init__.py, and a function that runs it.
func component(t testing.TB, source string) (*Bridge, *testHost, func(params value.Value) (value.Value, error)) {
	t.Helper()
	proctest.Need(t, "python3")
	host := newHost(t, map[string]string{"c/__init__.py": source})
	bridge := New(host, nil)
	t.Cleanup(func() { bridge.Close() })
	return bridge, host, func(params value.Value) (value.Value, error) {
		return bridge.RunComponent(t.Context(), filepath.Join(host.dir, "c"), params)
	}
}

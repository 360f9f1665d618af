package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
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

func builtinTypes(lookupEnv func(string) (string, bool)) settings.Types {
	return wiring.Settings(wiring.Registry("", lookupEnv))
}

func open(t testing.TB, files map[string]string, o loader.Options) *loader.Inventory {
	t.Helper()
	o.Dir = write(t, files)
	if o.Types.Inputs == nil {
		o.Types = builtinTypes(noVariables)
	}
	inv, err := loader.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// A scenario is an inventory in txtar form, whose opening text is the target app.
type scenario struct {
	name    string
	files   string
	options loader.Options
	// want is parameters.out of app as Python prints it, or else the pieces of the error or warnings, one a line.
	want, wantError, wantWarning string
}

func parseFiles(text string) map[string]string {
	archive := txtar.Parse([]byte(text))
	files := map[string]string{"targets/app.yml": string(archive.Comment)}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// render is all that a user would read of diagnostics.
func render(diagnostics []*diag.Diagnostic) string {
	var b strings.Builder
	for _, d := range diagnostics {
		fmt.Fprintf(&b, "%s: %s: %s\n%s\nhint: %s\n", d.Pos, d.Severity, d.Message, d.Detail, d.Hint)
	}
	return b.String()
}

func checkPieces(t *testing.T, what, got, want string) {
	t.Helper()
	if want == "" && got != "" {
		t.Fatalf("unexpected %s:\n%s", what, got)
	}
	for piece := range strings.SplitSeq(want, "\n") {
		if !strings.Contains(got, piece) {
			t.Errorf("the %s lacks %q:\n%s", what, piece, got)
		}
	}
}

func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			s.options.Dir = write(t, parseFiles(s.files))
			s.options.Types = builtinTypes(noVariables)
			var target *loader.Target
			inv, err := loader.Open(s.options)
			if err == nil {
				target, err = inv.Load(t.Context(), "app")
			}
			if checkPieces(t, "error", render(diag.All(err)), s.wantError); err != nil {
				return
			}
			checkPieces(t, "warning", render(append(inv.Warnings(), target.Warnings...)), s.wantWarning)
			if got := out(target); s.want != "" && got != s.want {
				t.Errorf("out is\n%s, want\n%s", got, s.want)
			}
		})
	}
}

func noVariables(string) (string, bool) { return "", false }

func out(target *loader.Target) string {
	return pyfmt.Repr(target.Document.Get("parameters").Get("out"))
}

func load(t testing.TB, inv *loader.Inventory, name string) *loader.Target {
	t.Helper()
	target, err := inv.Load(t.Context(), name)
	if err != nil {
		t.Fatal(render(diag.All(err)))
	}
	return target
}

func symlink(t *testing.T, destination, dir, name string) {
	t.Helper()
	if err := os.Symlink(destination, filepath.Join(dir, "inventory", name)); err != nil {
		t.Fatal(err)
	}
}

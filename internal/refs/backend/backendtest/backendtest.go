// Package backendtest starts the servers, key stores and fakes that backends are tested
// against. Everything listens on loopback, and every credential is a dummy.
package backendtest

import (
	"embed"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Marker is a secret that no message may show.
const Marker = "hunter2-MARKER-7f3a"

// Document is a secret that has Marker at db.password.
const Document = `{"db":{"password":"` + Marker + `"}}`

// The public halves of the age test keys.
const (
	AgeOps = "age19urpgt2p2787njdljfpef2edpqxwfhynh8xa0q9ma8a699nrtu0qven65n"
	AgeDev = "age1w7nemx5mvfw6f06kexx2fptc0peg5pxkda5vtq8j29nm0uhesvss27tqxy"
)

//go:embed keys
var keys embed.FS

// Key returns a file of the keys folder.
func Key(name string) []byte { return must(keys.ReadFile("keys/" + name)) }

// must is for what fails only if the tests themselves are broken.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Vars are environment variables.
type Vars map[string]string

// With returns a copy of v with more names and values.
func (v Vars) With(pairs ...string) Vars {
	changed := Vars{}
	maps.Copy(changed, v)
	for i := 0; i < len(pairs); i += 2 {
		changed[pairs[i]] = pairs[i+1]
	}
	return changed
}

// Lookup is os.LookupEnv for v.
func (v Vars) Lookup(name string) (string, bool) {
	text, ok := v[name]
	return text, ok
}

// Env returns an environment that has v alone.
func (v Vars) Env() backend.Env { return backend.Env{Lookup: v.Lookup} }

// Export is Env for a backend whose SDK reads the process's environment. It sets v there too.
func (v Vars) Export(t testing.TB) backend.Env {
	for name, text := range v {
		t.Setenv(name, text)
	}
	return v.Env()
}

// WriteFile writes a temporary file and returns its path.
func WriteFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// AgeIdentity returns the variables of a user who has the test key "ops" or "dev".
func AgeIdentity(t testing.TB, user string) Vars {
	return Vars{"PURSER_AGE_KEY_FILE": WriteFile(t, "identity.txt", Key("age-"+user+".txt"))}
}

// YAML parses settings or fields, as if they stood in a file.
func YAML(text string) value.Value {
	return must(codec.ReadYAML([]byte(text), codec.ReadOptions{File: "test.yml"}))
}

// WantError checks that err shows each of the texts, in its message, detail or hint, and does not show Marker.
func WantError(t testing.TB, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", texts)
	}
	said := shown(err)
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("the error lacks %q:\n%s", text, said)
		}
	}
	if redact.Hide(said, Marker) != said {
		t.Errorf("the error shows the secret:\n%s", said)
	}
}

func shown(err error) (text string) {
	for _, d := range diag.All(err) {
		text += d.Error() + "\n" + d.Detail + "\n" + d.Hint + "\n"
	}
	return text
}

package rewrite

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

type variables map[string]string

// A fixture is a Rewriter that reveals env refs, and what it has said.
type fixture struct {
	*Rewriter
	said strings.Builder
}

func newFixture(o session.Options, env variables) *fixture {
	o.Reveal = max(o.Reveal, session.RevealEnv)
	o.LookupEnv = func(name string) (string, bool) {
		text, ok := env[strings.TrimPrefix(name, "KAPITAN_VAR_")]
		return text, ok
	}
	f := &fixture{Rewriter: &Rewriter{Session: session.NewStore(o).NewSession(value.Value{}, nil)}}
	f.Warn = func(d *diag.Diagnostic) {
		f.said.WriteString(d.Severity.String() + ": " + d.Error() + "\n" + d.Detail + "\n" + d.Hint + "\n")
	}
	return f
}

// withRefs returns a project with the base64 ref pin, whose value needs quotes, and the plain ref motto.
func withRefs(t testing.TB) session.Options {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"pin": "{type: base64, data: " + b64(`it's: "12"`) + "}", "motto": "{type: plain, data: 'a: b'}"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return session.Options{Dir: dir, RefsPath: dir}
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func read(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := codec.ReadYAML([]byte(text), codec.ReadOptions{File: "in.yml"})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return v
}

// write sends v through Tree and the YAML writer.
func (f *fixture) write(t testing.TB, v value.Value) string {
	t.Helper()
	v, err := f.Tree(t.Context(), "out.yaml", v, AllTags)
	if err != nil {
		t.Fatal(err)
	}
	return string(codec.AppendYAML(nil, codec.YAMLStyle{Quoting: f.Quoting, KeepBare: true, Multiline: codec.Literal}, v))
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in\n%s", part, text)
		}
	}
}

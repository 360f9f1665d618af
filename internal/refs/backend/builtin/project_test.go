package builtin_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const refPath = "app/ref"

// A project holds one ref of a subject. Each of its methods is a run of its own, with nothing cached.
type project struct {
	subject
	dir  string
	vars bt.Vars
}

func newProject(t *testing.T, s subject) *project {
	p := &project{subject: s, dir: t.TempDir(), vars: bt.Vars{}}
	if s.start != nil {
		p.vars = s.start(t)
	}
	return p
}

func (p *project) store(t *testing.T, o session.Options) *session.Store {
	o.Registry, o.Dir, o.LookupEnv = p.registry(t), p.dir, p.vars.Lookup
	return session.NewStore(o)
}

func (p *project) tag(suffix string) string { return "?{" + p.typ + ":" + refPath + suffix + "}" }

func (p *project) tryWrite(t *testing.T, secret string) error {
	draft := refs.Draft{Path: refPath, Value: []byte(secret), Settings: bt.YAML(p.settings), Location: p.location}
	return p.store(t, session.Options{}).Write(t.Context(), p.typ, draft)
}

func (p *project) write(t *testing.T, secret string) {
	t.Helper()
	if err := p.tryWrite(t, secret); err != nil {
		t.Fatal(err)
	}
}

func (p *project) compile(ctx context.Context, t *testing.T, o session.Options, tag string) (string, error) {
	s := p.store(t, o).NewSession(value.NewMap(value.Field(p.typ, bt.YAML(p.settings))), nil)
	text, err := s.Compile(ctx, s.Tags(tag)[0])
	if err == nil {
		err = s.Settle(ctx)
	}
	return text.Text, err
}

func (p *project) wantReveal(t *testing.T, tag, want string) {
	t.Helper()
	if got, err := p.compile(t.Context(), t, session.Options{Reveal: session.RevealAll}, tag); err != nil || got != want {
		t.Errorf("%.60s revealed %.60q, want %.60q; %v", tag, got, want, err)
	}
}

func (p *project) wantRevealError(t *testing.T, texts ...string) {
	t.Helper()
	_, err := p.compile(t.Context(), t, session.Options{Reveal: session.RevealAll}, p.tag(""))
	bt.WantError(t, err, append(texts, refPath)...)
}

func (p *project) path() string {
	if !p.noRefFile {
		return filepath.Join(p.dir, "refs", refPath)
	}
	return filepath.Join(p.dir, "secrets", refPath)
}

func (p *project) stored(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile(p.path())
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (p *project) edit(t *testing.T, old, text string) {
	t.Helper()
	if err := os.WriteFile(p.path(), []byte(strings.ReplaceAll(p.stored(t), old, text)), 0o600); err != nil {
		t.Fatal(err)
	}
}

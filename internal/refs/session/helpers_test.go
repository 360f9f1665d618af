package session_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

type contents map[string]string

func project(t testing.TB, content contents) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func environment(variables map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		text, ok := variables[name]
		return text, ok
	}
}

func newSession(o session.Options) *session.Session {
	if o.LookupEnv == nil {
		o.LookupEnv = environment(nil)
	}
	return session.NewStore(o).NewSession(value.Value{}, nil)
}

// replace compiles the tags in text and settles.
func replace(ctx context.Context, s *session.Session, text string) (string, error) {
	var out strings.Builder
	tags, end := s.Tags(text), 0
	s.Prefetch(ctx, tags)
	for _, tag := range tags {
		compiled, err := s.Compile(ctx, tag)
		if err != nil {
			return "", err
		}
		out.WriteString(text[end:tag.Start] + compiled.Text)
		end = tag.End
	}
	return out.String() + text[end:], s.Settle(ctx)
}

// compile runs text as a target is run: again while that can help.
func compile(ctx context.Context, store *session.Store, text string) (string, error) {
	for {
		s := store.NewSession(value.Value{}, nil)
		if out, err := replace(ctx, s, text); err == nil || !s.Retry() {
			return out, err
		}
	}
}

func expect(t *testing.T, o session.Options, text, want string) {
	t.Helper()
	if o.LookupEnv == nil {
		o.LookupEnv = environment(nil)
	}
	if got, err := compile(t.Context(), session.NewStore(o), text); err != nil || got != want {
		t.Errorf("%s gives %q, %v; want %q", text, got, err, want)
	}
}

func shown(all ...*diag.Diagnostic) string {
	var text string
	for _, d := range all {
		text += d.Error() + "\n" + d.Detail + d.Hint + "\n"
	}
	return text
}

// expectError also checks that the marker secret stays out of the message.
func expectError(t *testing.T, o session.Options, text string, wants ...string) {
	t.Helper()
	_, err := replace(t.Context(), newSession(o), text)
	got := shown(diag.All(err)...)
	for _, want := range wants {
		if !strings.Contains(got, want) || strings.Contains(got, "HUNTER2") {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

// safe is a backend and a keeper that counts its calls.
type safe struct {
	opens, seals atomic.Int32
	onOpen       func() error
	kept         sync.Map
	lastDraft    atomic.Pointer[refs.Draft]
}

func (s *safe) registry() *reftypes.Registry {
	r := reftypes.New()
	if err := errors.Join(r.Register("safe", s), r.RegisterKeeper("box", s)); err != nil {
		panic(err)
	}
	return r
}

func (s *safe) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	s.seals.Add(1)
	s.lastDraft.Store(&draft)
	if draft.Path == "refused" {
		return refs.Record{}, errors.New("will not store " + string(draft.Value))
	}
	return refs.Record{Data: "sealed " + string(draft.Value), Base64: draft.Base64, Fields: draft.Settings}, nil
}

func (s *safe) Open(_ context.Context, record refs.Record) ([]byte, error) {
	s.opens.Add(1)
	if s.onOpen != nil {
		if err := s.onOpen(); err != nil {
			return nil, err
		}
	}
	if record.Embedded {
		record.Data += " from a tag"
	}
	return []byte(strings.TrimPrefix(record.Data, "sealed ")), nil
}

func (s *safe) Get(_ context.Context, path string) ([]byte, error) {
	s.opens.Add(1)
	if secret, ok := s.kept.Load(path); ok {
		return secret.([]byte), nil
	}
	return nil, refs.ErrNotFound
}

func (s *safe) Put(_ context.Context, path string, secret []byte) error {
	s.seals.Add(1)
	s.kept.Store(path, secret)
	return nil
}

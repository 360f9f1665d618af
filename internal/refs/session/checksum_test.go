package session_test

import (
	"context"
	"testing"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/refs"
)

func TestChecksumTag(t *testing.T) {
	o := session.Options{Dir: project(t, contents{"secrets/a": "1", "secrets/b": "23", "secrets/c": "12", "secrets/d": "3"})}
	tag := newSession(o).ChecksumTag("0123abc", []string{"?{file:a}", "?<file:b>"})
	expect(t, o, tag, "?{checksum:0123abc||file:a|file:b}")
	o.Reveal = session.RevealAll
	// These digits are in users' pods, which restart if they change.
	expect(t, o, tag+" ?{checksum:0123abd||file:a|file:b} ?{checksum:0123abc||file:c|file:d}", "c453c0a bb3db0d 9c94e47")
}

func TestAnEnvValueCannotHoldAChecksumTag(t *testing.T) {
	o := session.Options{Dir: t.TempDir(), Reveal: session.RevealEnv, LookupEnv: environment(map[string]string{"KAPITAN_VAR_title": "?{checksum:abcdef||file:a}"})}
	expectError(t, o, "?{env:title}", "holds a tag of the type checksum")
}

type pointer struct{ *safe }

func (pointer) Adopt(context.Context, refs.Draft) (refs.Record, error) { return refs.Record{}, nil }

func TestTheHashOfAPointerDoesNotFollowItsValue(t *testing.T) {
	registry := reftypes.New()
	if err := registry.Register("kv", pointer{}); err != nil {
		t.Fatal(err)
	}
	s := newSession(session.Options{Registry: registry})
	for text, want := range map[string]bool{"?{base64:a:12345678}": true, "?{kv:a:12345678}": false, "?{env:a:12345678}": false, "?{file:a}": false} {
		if s.ChangesWithValue(s.Tags(text)[0]) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

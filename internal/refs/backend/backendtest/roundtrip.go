package backendtest

import (
	"errors"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Draft returns a draft of Marker with these settings, at a path of the test's own.
func Draft(t testing.TB, settings string) refs.Draft {
	return refs.Draft{Path: t.Name(), Value: []byte(Marker), Settings: YAML(settings)}
}

// Seal fails the test unless the draft can be sealed.
func Seal(t testing.TB, b refs.Backend, draft refs.Draft) refs.Record {
	t.Helper()
	record, err := b.Seal(t.Context(), draft)
	if err != nil {
		t.Fatal(shown(err))
	}
	return record
}

// WantOpen checks the value of a record.
func WantOpen(t testing.TB, b refs.Backend, record refs.Record, want string) {
	t.Helper()
	if got, err := b.Open(t.Context(), record); err != nil || string(got) != want {
		t.Errorf("opened %q, want %q\n%s", got, want, shown(err))
	}
}

// WantSealError is WantError for sealing a draft.
func WantSealError(t testing.TB, b refs.Backend, draft refs.Draft, texts ...string) {
	t.Helper()
	_, err := b.Seal(t.Context(), draft)
	WantError(t, err, texts...)
}

// WantOpenError is WantError for opening a record.
func WantOpenError(t testing.TB, b refs.Backend, record refs.Record, texts ...string) {
	t.Helper()
	_, err := b.Open(t.Context(), record)
	WantError(t, err, texts...)
}

// WantMismatch checks what a backend says of a record's keys and these settings.
func WantMismatch(t testing.TB, b refs.Rekeyer, record refs.Record, settings, want string) {
	t.Helper()
	if got, err := b.Mismatch(t.Context(), record, YAML(settings)); err != nil || got != want {
		t.Errorf("with %s: %q, want %q\n%s", settings, got, want, shown(err))
	}
}

// WantFields checks a mapping and the order of its keys.
func WantFields(t testing.TB, fields value.Value, wantJSON string) {
	t.Helper()
	if got := string(must(codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, fields))); got != wantJSON {
		t.Errorf("the fields are\n%s, want\n%s", got, wantJSON)
	}
}

// WantGet checks the value at a path of a store.
func WantGet(t testing.TB, store refs.Getter, path, want string) {
	t.Helper()
	if got, err := store.Get(t.Context(), path); err != nil || string(got) != want {
		t.Errorf("%s is %q, want %q\n%s", path, got, want, shown(err))
	}
}

// WantMissing is WantError for a secret that a store does not have.
func WantMissing(t testing.TB, store refs.Getter, path string, texts ...string) {
	t.Helper()
	_, err := store.Get(t.Context(), path)
	if WantError(t, err, texts...); !errors.Is(err, refs.ErrNotFound) {
		t.Errorf("%s is not reported as missing: %v", path, err)
	}
}

// WantGetError is WantError for any other failure to read from a store.
func WantGetError(t testing.TB, store refs.Getter, path string, texts ...string) {
	t.Helper()
	_, err := store.Get(t.Context(), path)
	if WantError(t, err, texts...); errors.Is(err, refs.ErrNotFound) {
		t.Errorf("%s is reported as missing: %v", path, err)
	}
}

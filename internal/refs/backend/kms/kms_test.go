package kms_test

import (
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/pkg/refs"
)

func withoutService() *kms.Backend {
	return &kms.Backend{Type: "somekms", Service: &backend.Service{Name: "Some KMS"}}
}

func TestTheMockKeyCallsNoService(t *testing.T) {
	record := bt.Seal(t, withoutService(), bt.Draft(t, "key: mock"))
	if record.Data != "Ylc5amF3PT0=" {
		t.Errorf("stored %s", record.Data)
	}
	bt.WantOpen(t, withoutService(), record, "mock")

	_, err := withoutService().Rewrap(t.Context(), refs.Record{Fields: bt.YAML("key: real")}, bt.YAML("key: mock"))
	bt.WantError(t, err, "would be lost")
}

func TestKeys(t *testing.T) {
	b, record := withoutService(), refs.Record{Fields: bt.YAML("{note: x, key: a}")}
	bt.WantSealError(t, b, bt.Draft(t, "null"), "no Some KMS key", "secrets.somekms.key", "--key")
	bt.WantMismatch(t, b, record, "key: a", "")
	bt.WantMismatch(t, b, record, "key: b", "key mismatch: it has a, and the target has b")
	embedded, _ := b.Embed(t.Context(), record)
	bt.WantFields(t, embedded, `{"key": "a"}`)
}

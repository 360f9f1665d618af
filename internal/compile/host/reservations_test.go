package host

import (
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/files"
)

func TestATargetWaitsOnlyForOtherBytes(t *testing.T) {
	var all reservations
	a, b, one, two := newHolder("a"), newHolder("b"), files.Digest{1}, files.Digest{2}
	expect := func(by *holder, path string, digest files.Digest, want *holder) {
		t.Helper()
		if rival, err := all.try(by, path, digest); rival != want || err != nil {
			t.Fatalf("%s, for %s: waits for %v, with the error %v", by.target, path, rival, err)
		}
	}
	expect(a, "x", one, nil)
	expect(a, "same", one, nil)
	expect(b, "same", one, nil)
	expect(b, "y", two, nil)
	expect(b, "x", two, a)
	if _, err := all.try(a, "y", one); err == nil || !strings.Contains(err.Error(), "the target b writes the same files") {
		t.Fatalf("two targets wait for each other: %v", err)
	}
	go all.release(a)
	if err := all.take(t.Context(), b, "x", two); err != nil {
		t.Fatal(err)
	}
}

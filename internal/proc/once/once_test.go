package once

import (
	"context"
	"errors"
	"testing"
)

func TestFailureIsKeptUnlessItsContextEnded(t *testing.T) {
	var m Map[string, int]
	refused := errors.New("refused")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := m.Get(ctx, "a", func() (int, error) { cancel(); return 0, ctx.Err() }); err == nil {
		t.Fatal("a cancelled attempt succeeded")
	}
	for _, answer := range []error{refused, nil} {
		if _, err := m.Get(t.Context(), "a", func() (int, error) { return 1, answer }); !errors.Is(err, refused) {
			t.Fatalf("got %v, want the first failure", err)
		}
	}
	m.Forget()
	if got := m.Value("a", func() int { return 2 }); got != 2 || !m.Succeeded("a") {
		t.Fatalf("got %d after Forget", got)
	}
}

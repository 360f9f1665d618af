package once

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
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

func TestAFailureAtTheDeadlineIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Map[string, int]
		gaveUp := errors.New("the client gave up")
		for range 200 { // two timers of one length fire in either order
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			_, _ = m.Get(ctx, "a", func() (int, error) { time.Sleep(time.Minute); return 0, gaveUp })
			cancel()
		}
		if got, err := m.Get(t.Context(), "a", func() (int, error) { return 1, nil }); got != 1 {
			t.Errorf("got %d, %v, want a new attempt", got, err)
		}
	})
}

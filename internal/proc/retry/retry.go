// Package retry repeats what fails in a way that may pass.
package retry

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// Do calls try until it does not ask for another attempt, or has had them all. It fails only if ctx ends during a pause.
//
// The pause is what try asks for, or else doubles from firstPause, four times at most. It is
// partly random, so that calls which failed together do not return together.
func Do(ctx context.Context, attempts int, firstPause time.Duration, try func() (again bool, wait time.Duration)) error {
	for attempt := 1; ; attempt++ {
		again, wait := try()
		if !again || attempt >= attempts {
			return nil
		}
		least := firstPause << min(attempt-1, 4)
		if err := Pause(ctx, max(wait, least+rand.N(least))); err != nil {
			return err
		}
	}
}

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// After returns how long a response asks its client to wait.
func After(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(header, 10, 32)
	return time.Duration(seconds) * time.Second
}

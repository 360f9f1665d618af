package retry_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/purser-dev/purser/internal/proc/retry"
)

func TestPausesDoubleUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []time.Time
		err := retry.Do(t.Context(), 7, time.Second, func() (bool, time.Duration) {
			starts = append(starts, time.Now())
			return true, 0
		})
		if err != nil || len(starts) != 7 {
			t.Fatalf("%d attempts, %v", len(starts), err)
		}
		for i, seconds := range []time.Duration{1, 2, 4, 8, 16, 16} {
			if pause, least := starts[i+1].Sub(starts[i]), seconds*time.Second; pause < least || pause >= 2*least {
				t.Errorf("pause %d is %s", i+1, pause)
			}
		}
	})
}

func TestAServersDateIsAwaitedUnlessTheContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		attempts := 0
		err := retry.Do(ctx, 5, time.Second, func() (bool, time.Duration) {
			attempts++
			return true, retry.After(&http.Response{Header: http.Header{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}}})
		})
		if attempts != 2 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d attempts, %v", attempts, err)
		}
	})
}

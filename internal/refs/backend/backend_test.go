package backend_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/purser-dev/purser/internal/refs/backend"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func hang(ctx context.Context) ([]byte, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAHungServiceCostsOneTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &backend.Service{Env: bt.Vars{}.Env(), Name: "the store", Check: "check it", Timeout: time.Minute}
		start := time.Now()
		for range 100 {
			_, err := service.Call(t.Context(), hang)
			bt.WantError(t, err, "the store did not answer within 1m0s", "check it", backend.TimeoutVariable)
		}
		if waited := time.Since(start); waited != time.Minute {
			t.Errorf("waited %s", waited)
		}
		time.Sleep(time.Minute)
		if got, err := service.Call(t.Context(), func(context.Context) ([]byte, error) { return []byte("up"), nil }); string(got) != "up" {
			t.Errorf("after a recovery: %q, %v", got, err)
		}
	})
}

func TestALibrarysOwnTimerIsStillATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for range 200 { // two timers of one length fire in either order
			service := &backend.Service{Env: bt.Vars{}.Env(), Name: "the store", Timeout: time.Minute}
			_, err := service.Call(t.Context(), func(context.Context) ([]byte, error) {
				time.Sleep(time.Minute)
				return nil, errors.New("the client gave up")
			})
			bt.WantError(t, err, "the store did not answer within 1m0s")
		}
	})
}

func TestAnInterruptIsNotATimeout(t *testing.T) {
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(interrupted)
	service := &backend.Service{Env: bt.Vars{}.Env(), Timeout: time.Hour}
	if _, err := service.Call(ctx, hang); !errors.Is(err, interrupted) {
		t.Errorf("got %v", err)
	}
}

func TestABadTimeoutIsRefused(t *testing.T) {
	for _, text := range []string{"30", "soon", "0s", "-1m"} {
		_, err := bt.Vars{backend.TimeoutVariable: text}.Env().Timeout(time.Second)
		bt.WantError(t, err, backend.TimeoutVariable, text, "45s")
	}
}

func TestDecodeAcceptsFoldedData(t *testing.T) {
	if got, err := backend.Decode("aGVs bG8K\r\n"); string(got) != "hello\n" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := backend.Decode(bt.Marker)
	bt.WantError(t, err, "not base64")
}

func TestSendObeysRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, status := time.Now(), http.StatusTooManyRequests
		reply, err := new(backend.Service).Send(t.Context(), backend.Exchange{
			Request: func() (*http.Request, error) { return nil, nil },
			Do: func(*http.Request) (*http.Response, error) {
				defer func() { status = http.StatusOK }()
				return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {"7"}}, Body: http.NoBody}, nil
			},
			Transient: func(reply backend.Reply) bool { return reply.Status != http.StatusOK },
			Attempts:  3,
		})
		if waited := time.Since(start); reply.Status != http.StatusOK || waited != 7*time.Second {
			t.Errorf("status %d after %s; %v", reply.Status, waited, err)
		}
	})
}

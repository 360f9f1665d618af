package backend

import (
	"context"
	"errors"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	// DefaultTimeout bounds one operation, with its login and retries.
	DefaultTimeout = 30 * time.Second
	// TimeoutVariable replaces every backend's time-out.
	TimeoutVariable = "PURSER_BACKEND_TIMEOUT"
	// TimeoutHint ends the hint of a time-out.
	TimeoutHint = "to wait longer, set " + TimeoutVariable + ", such as 5m"
)

// ErrReply stands for a reply that is not the service's, whose text must not be shown.
var ErrReply = errors.New("something else answered in its place")

// Timeout returns the user's time-out, or else standard.
func (e Env) Timeout(standard time.Duration) (time.Duration, error) {
	text := e.Get(TimeoutVariable)
	if text == "" {
		return standard, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, diag.Newf("%s is %q, which is not a length of time", TimeoutVariable, text).WithHint("write it as 45s or 5m")
	}
	return timeout, nil
}

// A Service is a server or program whose calls are bounded in time.
type Service struct {
	Env     Env
	Name    string // as messages show it
	Check   string // what to check when it does not answer
	Timeout time.Duration

	stalledUntil atomic.Pointer[time.Time]
}

// Call runs call within the time-out. Once a call has timed out, those that start within
// another time-out fail at once: a run with hundreds of refs must not wait for each in turn.
func (s *Service) Call(ctx context.Context, call func(context.Context) ([]byte, error)) ([]byte, error) {
	timeout, err := s.Env.Timeout(s.Timeout)
	if err != nil {
		return nil, err
	}
	if until := s.stalledUntil.Load(); until != nil && time.Now().Before(*until) {
		return nil, s.timedOut(timeout)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := call(limited)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case proc.Ended(limited):
		s.stalledUntil.Store(new(time.Now().Add(timeout)))
		return nil, s.timedOut(timeout)
	}
	return nil, err
}

// Forget lets the next call through, although the last one timed out.
func (s *Service) Forget() { s.stalledUntil.Store(nil) }

func (s *Service) timedOut(timeout time.Duration) error {
	return diag.Newf("%s did not answer within %s", s.Name, timeout).WithHint(s.Check + "; " + TimeoutHint)
}

// Unreachable describes a request that got no reply.
func (s *Service) Unreachable(err error) *diag.Diagnostic {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return diag.Newf("cannot reach %s: %w", s.Name, err).WithHint(s.Check)
}

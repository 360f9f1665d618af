package backend

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/purser-dev/purser/internal/proc/retry"
)

const (
	// FirstPause is the wait before a service is tried a second time.
	FirstPause = 100 * time.Millisecond
	// Far above the largest secret that a cloud service holds, which is 64 KiB.
	replyLimit = 1 << 20
)

// A Reply is what a server answered.
type Reply struct {
	Status int
	Body   []byte
}

// An Exchange is a request that does no harm if it is repeated.
type Exchange struct {
	Do        func(*http.Request) (*http.Response, error)
	Request   func() (*http.Request, error) // called for each attempt
	Transient func(Reply) bool
	Attempts  int
}

// Send returns the first reply that is not transient, or else the last. It also tries
// again after a lost connection, and waits for as long as Retry-After asks.
func (s *Service) Send(ctx context.Context, e Exchange) (reply Reply, err error) {
	ended := retry.Do(ctx, e.Attempts, FirstPause, func() (again bool, wait time.Duration) {
		var request *http.Request
		if request, err = e.Request(); err != nil {
			return false, 0
		}
		if reply, wait, err = e.attempt(request); err == nil {
			return e.Transient(reply), wait
		}
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		err = s.Unreachable(err)
		return !untrusted, wait
	})
	return reply, cmp.Or(ended, err)
}

func (e Exchange) attempt(request *http.Request) (reply Reply, wait time.Duration, err error) {
	response, err := e.Do(request)
	if err != nil {
		return Reply{}, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, replyLimit))
	return Reply{response.StatusCode, body}, retry.After(response), err
}

// Status spells an HTTP status as messages show it.
func Status(code int) string { return strconv.Itoa(code) + " " + http.StatusText(code) }

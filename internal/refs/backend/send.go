package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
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
func (s *Service) Send(ctx context.Context, e Exchange) (Reply, error) {
	for attempt := 1; ; attempt++ {
		request, err := e.Request()
		if err != nil {
			return Reply{}, err
		}
		reply, wait, err := e.attempt(request)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch last := attempt >= e.Attempts; {
		case err != nil && (last || untrusted):
			return Reply{}, s.Unreachable(err)
		case err == nil && (last || !e.Transient(reply)):
			return reply, nil
		}
		if err := Pause(ctx, max(wait, Backoff(attempt))); err != nil {
			return Reply{}, err
		}
	}
}

func (e Exchange) attempt(request *http.Request) (reply Reply, wait time.Duration, err error) {
	response, err := e.Do(request)
	if err != nil {
		return Reply{}, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, replyLimit))
	return Reply{response.StatusCode, body}, retryAfter(response.Header.Get("Retry-After")), err
}

func retryAfter(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(header, 10, 32)
	return time.Duration(seconds) * time.Second
}

// Backoff returns the pause after a failed attempt, counted from 1. It doubles up to
// a few seconds, and is partly random so that refs which failed together do not return together.
func Backoff(attempt int) time.Duration {
	least := firstPause << min(attempt-1, 4)
	return least + rand.N(least)
}

// Status spells an HTTP status as messages show it.
func Status(code int) string { return strconv.Itoa(code) + " " + http.StatusText(code) }

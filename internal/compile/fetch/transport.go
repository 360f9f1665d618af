package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/purser-dev/purser/internal/proc/retry"
	"github.com/purser-dev/purser/pkg/diag"
)

// client gives up on a server that stays silent, however long the whole download may take.
// login, which may be nil, completes a request that has no credentials.
func (f *Fetcher) client(config *tls.Config, login func(*http.Request)) *http.Client {
	dialer := net.Dialer{Timeout: f.limits.silence}
	transport := &http.Transport{
		Proxy:             http.ProxyFromEnvironment,
		TLSClientConfig:   config,
		DisableKeepAlives: true, // nothing stays open after the run
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, f.limits.silence}, nil
		},
	}
	return &http.Client{Transport: roundTripper{transport, login}, CheckRedirect: followRedirect}
}

func followRedirect(request *http.Request, via []*http.Request) error {
	const most = 10
	if len(via) >= most {
		return fmt.Errorf("it redirects more than %d times", most)
	}
	request.Header.Del("Referer") // it holds the query, and so perhaps a token
	if first := via[0].URL; request.URL.Host != first.Host || request.URL.Scheme != first.Scheme {
		request.Header.Del("Authorization")
	}
	return nil
}

type roundTripper struct {
	transport http.RoundTripper
	login     func(*http.Request)
}

// RoundTrip turns the answers that ask for another try into errors.
func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.login != nil && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		r.login(request)
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		_ = response.Body.Close()
		return nil, passingError{statusError(response.StatusCode).Error(), retry.After(response)}
	}
	return response, nil
}

func statusError(code int) error {
	return fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
}

// A passingError is a failure that another try may not meet.
type passingError struct {
	message string
	wait    time.Duration // as the server asked
}

func (e passingError) Error() string { return e.message }

// How git and helm report the same failures.
var passingReport = regexp.MustCompile(`(?i)(error:|HTTP|status code| :) (408|429|50[0234])\b|connection reset|unexpected EOF|early EOF|: EOF|empty reply from server`)

func mayPass(err error) (wait time.Duration, passing bool) {
	if failure, ok := errors.AsType[passingError](err); ok {
		return failure.wait, true
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	return 0, exited && passingReport.MatchString(diag.All(err)[0].Detail)
}

type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// networkError rewords what the HTTP client says, and drops its URL: that of a redirect is often signed.
func (f *Fetcher) networkError(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the server sent nothing for %s", f.limits.silence)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return passingError{message: "the connection closed before the download was complete"}
	}
	return err
}

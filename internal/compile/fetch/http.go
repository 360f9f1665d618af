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
	"path/filepath"
	"time"
)

// A downloadedFile is the body of a GET.
type downloadedFile struct {
	path   string
	limits limits
}

func (f *fetcher) get(ctx context.Context, it *item, dir string) (source, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, it.source, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		// The parser's message may quote part of a password.
		return nil, it.errorAt("source", "it is not a valid http or https URL").
			WithHint("write https://HOST/PATH, and percent-encode special characters in a user name or password")
	}
	response, err := (&http.Client{Transport: f.transport(nil)}).Do(request)
	if err != nil {
		return nil, f.networkError(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	path := filepath.Join(dir, "download")
	return downloadedFile{path, f.limits}, f.save(it, path, response.Body, max(response.ContentLength, 0))
}

func (d downloadedFile) payload(ctx context.Context, it *item, dir string) (*payload, error) {
	if !it.entry.Get("unpack").Bool() {
		return filePayload(d.path)
	}
	u, err := newUnpacker(dir, d.limits)
	if err != nil {
		return nil, err
	}
	defer u.root.Close()
	if err = u.tar(ctx, d.path); errors.Is(err, errOtherFormat) {
		err = u.zip(ctx, d.path)
	}
	if errors.Is(err, errOtherFormat) {
		return nil, it.errorAt("unpack", "it is not a tar, gzipped tar or zip archive").
			WithHint("check that the URL is the archive's and not a web page's, or remove unpack to save the file as it is")
	}
	if err != nil {
		return nil, err
	}
	return folderPayload(dir, it, "", d.limits)
}

// save writes a download to path and reports its progress. size is zero if it is unknown.
func (f *fetcher) save(it *item, path string, body io.Reader, size int64) error {
	if err := f.limits.checkDownload(size); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	var done int64
	meter := writerFunc(func(chunk []byte) (int, error) {
		done += int64(len(chunk))
		f.report(it, done, size)
		return len(chunk), f.limits.checkDownload(done)
	})
	_, err = io.Copy(io.MultiWriter(meter, file), body)
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return f.networkError(err)
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

// transport gives up on a server that stays silent, however long the whole download may take. config may be nil.
func (f *fetcher) transport(config *tls.Config) *http.Transport {
	dialer := net.Dialer{Timeout: f.limits.silence}
	return &http.Transport{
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
func (f *fetcher) networkError(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the server sent nothing for %s", f.limits.silence)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the connection closed before the download was complete")
	}
	return err
}

package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
)

// A downloadedFile is the body of a GET.
type downloadedFile struct {
	path   string
	digest string
	limits limits
}

func (d downloadedFile) resolution() lockfile.Resolution {
	return lockfile.Resolution{Resolved: "sha256:" + d.digest}
}

func (f *Fetcher) get(ctx context.Context, it *item, dir string) (source, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, it.url, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		// The parser's message may quote part of a password.
		return nil, it.errorAt("source", "it is not a valid http or https URL").
			WithHint("write https://HOST/PATH, and percent-encode special characters in a user name or password")
	}
	response, err := f.client(nil, netrcLogin).Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, it.errorAt("source", "%w", f.networkError(err)).WithHint("for a private authority, set SSL_CERT_FILE to its CA file")
	} else if err != nil {
		return nil, f.networkError(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return nil, it.errorAt("source", "%w", statusError(response.StatusCode)).WithHint("put the login for its host in ~/.netrc")
	default:
		return nil, statusError(response.StatusCode)
	}
	path := filepath.Join(dir, "download")
	if err := f.save(it, path, response.Body, max(response.ContentLength, 0)); err != nil {
		return nil, err
	}
	return downloadedFile{path, digestOfFile(path), f.limits}, nil
}

func (d downloadedFile) payload(ctx context.Context, it *item, dir string) (*payload, error) {
	if it.SHA256 != "" && it.SHA256 != d.digest {
		return nil, it.errorAt("sha256", "its SHA-256 is %s, which differs from sha256", d.digest)
	}
	if !it.Unpack {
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
		return nil, it.errorAt("unpack", "it is not a tar or zip archive").
			WithHint("check that the URL is the archive's and not a web page's, or remove unpack to save the file as it is")
	}
	if err != nil {
		return nil, err
	}
	return folderPayload(dir, it, selection{}, d.limits)
}

// save writes a download to path and reports its progress. size is zero if it is unknown.
func (f *Fetcher) save(it *item, path string, body io.Reader, size int64) error {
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

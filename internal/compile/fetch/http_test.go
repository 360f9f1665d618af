package fetch

import (
	"bytes"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/purser-dev/purser/pkg/compile"
)

const fileItem = `[{type: http, source: "%s", output_path: f}]`

func TestRedirectTakesNoCredentialsAlong(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(r.Referer() + r.Header.Get("Authorization")))
	})
	url := serve(t, needsPassword(http.RedirectHandler(other, http.StatusFound)))
	p := newProject(t)
	must(t, p.fetch(fileItem, withLogin(url)+"/?private_token=hunter2"))
	p.want(contents{"f": ""})
}

func TestFailuresThatPassAreRetried(t *testing.T) {
	var requests atomic.Int32
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("half"))
		case 4:
			_, _ = w.Write([]byte("whole"))
		case 5:
			w.WriteHeader(http.StatusAccepted)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	p := newProject(t)
	must(t, p.fetch(fileItem, url))
	p.Fetch = compile.FetchAfresh
	wantError(t, p.fetch(fileItem, url), "202 Accepted")
	wantError(t, p.fetch(fileItem, url), "503 Service Unavailable")
	p.want(contents{"f": "whole"})
}

func TestNetrc(t *testing.T) {
	url := serve(t, needsPassword(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	netrc := filepath.Join(t.TempDir(), "netrc")
	t.Setenv("NETRC", netrc)
	writeFile(t, netrc, "machine other.invalid login me password hunter2%\ndefault login me password hunter2%\n")
	wantError(t, newProject(t).fetch(fileItem, url), "401", ".netrc")
	writeFile(t, netrc, "# a note\r\nmachine 127.0.0.1\r\n  login me\r\n  password hunter2%\r\nmachine other.invalid login no password no\r\n")
	must(t, newProject(t).fetch(fileItem, url))
}

func TestUnknownAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	wantError(t, newProject(t).fetch(fileItem, server.URL), "SSL_CERT_FILE")
}

func TestOtherCompressions(t *testing.T) {
	var packed bytes.Buffer
	w, err := xz.NewWriter(&packed)
	must(t, err)
	_, err = w.Write(tarOf(t, "a=1"))
	must(t, errors.Join(err, w.Close()))
	bzipped, err := os.ReadFile("testdata/a.tar.bz2")
	must(t, err)
	for _, archive := range [][]byte{packed.Bytes(), bzipped} {
		p := newProject(t)
		must(t, p.fetch(archiveItem, serveBytes(t, archive), "a", "out"))
		p.want(contents{"out/a": "1"})
	}
}

package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

func TestForceFetchKeyForcesItsItemAlone(t *testing.T) {
	url := serveBytes(t, []byte("new"))
	for name, test := range map[string]struct {
		fetch compile.Fetching
		want  contents
	}{
		"no flag":       {compile.FetchMarked, contents{"forced": "new", "kept": "old"}},
		"--fetch":       {compile.FetchLocked, contents{"forced": "new", "kept": "old", "deep/missing": "new"}},
		"--force-fetch": {compile.FetchAfresh, contents{"forced": "new", "kept": "new", "deep/missing": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Fetch = test.fetch
			p.write("forced", "old")
			p.write("kept", "old")
			must(t, p.fetch(`
- {type: http, source: "%[1]s", output_path: forced, force_fetch: true}
- {type: http, source: "%[1]s", output_path: kept}
- {type: http, source: "%[1]s", output_path: deep/missing}`, url))
			p.want(test.want)
		})
	}
}

func TestSourceIsDownloadedOnceAndTheFirstDuplicateCounts(t *testing.T) {
	var requests atomic.Int32
	archive := tarOf(t, "a=1")
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(archive)
	})
	p := newProject(t)
	must(t, p.fetch(`
- {type: http, source: "%[1]s", output_path: one, unpack: true}
- {type: http, source: "%[1]s", output_path: ./one/}
- {type: https, source: "%[1]s", output_path: two}`, url))
	p.want(contents{"one/a": "1", "two": string(archive)})
	if requests.Load() != 1 {
		t.Errorf("%d requests, want 1", requests.Load())
	}
}

func TestOneFailureChangesNothingAndAllAreReported(t *testing.T) {
	temp := t.TempDir()
	p := newProject(t)
	t.Setenv("TMPDIR", temp)
	cut := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = w.Write([]byte("half"))
	})
	p.Fetch = compile.FetchAfresh
	p.write("cut", "old")
	err := p.fetch(`- {type: http, source: "%s", output_path: good}
- {type: http, source: "%s", output_path: absent}
- {type: http, source: "%s", output_path: cut}
- {type: http, source: "host/file", output_path: bad}`, serveBytes(t, []byte("new")), serve(t, http.NotFound), cut)
	wantError(t, err, "app.yml:2:24: cannot fetch http://", "answered 404 Not Found",
		"app.yml:3:24", "closed before the download was complete", "host/file: it is not a valid http or https URL")
	p.want(contents{"cut": "old"})
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDownloadsRunConcurrentlyWithinABound(t *testing.T) {
	var running, started atomic.Int32
	full := make(chan struct{})
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if running.Add(1) > concurrency {
			t.Error("too many downloads at once")
		}
		defer running.Add(-1)
		if started.Add(1) == concurrency {
			close(full)
		}
		select {
		case <-full:
		case <-r.Context().Done():
		}
	})
	var list strings.Builder
	for i := range 3 * concurrency {
		fmt.Fprintf(&list, "- {type: http, source: '%s/%d', output_path: f%[2]d}\n", url, i)
	}
	must(t, newProject(t).fetch("%s", list.String()))
}

func TestProgress(t *testing.T) {
	url := serveBytes(t, []byte("12345"))
	p := newProject(t)
	var calls []string
	p.Progress = func(source string, done, total int64) { calls = append(calls, fmt.Sprint(source, " ", done, total)) }
	must(t, p.fetch(`[{type: http, source: "%s/f?token=hunter2", output_path: f}]`, url))
	if first, last := calls[0], calls[len(calls)-1]; first != url+"/f 0 0" || last != url+"/f 5 5" {
		t.Errorf("calls: %q", calls)
	}
}

func TestSlowServers(t *testing.T) {
	t.Run("silent", func(t *testing.T) {
		p := newProject(t)
		p.limits.silence = 200 * time.Millisecond
		url := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		wantError(t, p.fetch(`[{type: http, source: "%s", output_path: f}]`, url), "sent nothing for 200ms")
	})
	t.Run("endless", func(t *testing.T) {
		t.Setenv("PURSER_FETCH_TIMEOUT", "1")
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
				_, _ = w.Write([]byte("."))
				w.(http.Flusher).Flush()
			}
		})
		p := newProject(t)
		wantError(t, p.fetch(`[{type: http, source: "%s", output_path: f}]`, url), "within 1s", "PURSER_FETCH_TIMEOUT")
		p.want(contents{})
	})
	t.Run("interrupted", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		p := newProject(t)
		if err := p.run(ctx, p.Options, fmt.Sprintf(`[{type: http, source: "%s", output_path: f}]`, url)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestDownloadLimit(t *testing.T) {
	announced := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "2000000000") })
	wantError(t, newProject(t).fetch(`[{type: http, source: "%s", output_path: f}]`, announced), "over the limit of 1024 MiB")

	p := newProject(t)
	p.limits.downloadBytes = 1 << 20
	wantError(t, p.fetch(`[{type: http, source: "%s", output_path: f}]`, serveBytes(t, make([]byte, 1<<20+1))), "over the limit of 1 MiB")
	p.want(contents{})
	must(t, p.fetch(`[{type: http, source: "%s", output_path: f}]`, serveBytes(t, make([]byte, 1<<20))))
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop?signature=hunter2signed", http.StatusFound)
		case password != "hunter2" || r.URL.Path != "/f":
			w.WriteHeader(http.StatusForbidden)
		}
	})
	host := strings.TrimPrefix(url, "http://")
	p := newProject(t)
	must(t, p.fetch(`[{type: http, source: "http://me:hunter2@%s/f", output_path: f}]`, host))
	for _, source := range []string{"me:hunter2@%s/other", "hunter2@%s/f", "%s/f?token=hunter2", "me:hunter2/x@%s/f", "me:hunter2@%s/loop"} {
		err := newProject(t).fetch(`[{type: http, source: "http://`+source+`", output_path: f}]`, host)
		wantError(t, err, "cannot fetch "+url+"/")
		if strings.Contains(shown(err), "hunter2") || !diag.All(err)[0].Private {
			t.Errorf("%s is shown:\n%s", source, shown(err))
		}
	}
}

func TestHideCredentials(t *testing.T) {
	for _, test := range [][3]string{
		{"https://me:p%40ss@h.test/r", "https://me:p%40ss@h.test/r refused p@ss", "https://h.test/r refused ***"},
		{"https://token123@h.test/r", "password for 'https://token123@h.test'", "password for 'https://h.test'"},
		{"https://h.test/r?a=1&key=abc", "GET /r/index.yaml?key=abc&a=1", "GET /r/index.yaml?***&a=1"},
		{"https://h.test/@scope/r", "https://h.test/@scope/r", "https://h.test/@scope/r"},
		{"ssh://git@h.test/r", "git@h.test: denied", "git@h.test: denied"},
		{"git@h.test:r", "git@h.test:r", "git@h.test:r"},
	} {
		if got := hideCredentials(test[1], test[0]); got != test[2] {
			t.Errorf("%s: got %q, want %q", test[0], got, test[2])
		}
	}
}

func TestForceKeepsAnEqualFileAndADownloadsMode(t *testing.T) {
	p := newProject(t)
	p.Fetch = compile.FetchAfresh
	p.write("same/a", "1")
	p.write("tool", "old")
	must(t, os.Chmod(filepath.Join(p.Dir, "tool"), 0o755))
	must(t, os.Chmod(filepath.Join(p.Dir, "same/a"), 0o600))
	const list = `[{type: http, source: "%s", output_path: same, unpack: true}, {type: http, source: "%s", output_path: tool}]`
	archive, tool := serveBytes(t, tarOf(t, "a=1")), serveBytes(t, []byte("new"))
	must(t, p.fetch(list, archive, tool))
	before, err := os.Stat(filepath.Join(p.Dir, "same/a"))
	must(t, err)
	must(t, p.fetch(list, archive, tool))
	if after, _ := os.Stat(filepath.Join(p.Dir, "same/a")); !os.SameFile(before, after) {
		t.Error("an equal file was replaced")
	}
	p.want(contents{"same/a": "1", "tool*": "new"})
}

func TestObstacleIsFoundBeforeAnythingIsWritten(t *testing.T) {
	p := newProject(t)
	p.Fetch = compile.FetchAfresh
	p.write("out/a", "old")
	p.write("out/z", "a file")
	err := p.fetch(`[{type: http, source: "%s", output_path: out, unpack: true}]`, serveBytes(t, tarOf(t, "a=new", "z/b=new")))
	wantError(t, err, "cannot write to out: z: a file is in the place of this folder")
	wantError(t, p.fetch(`[{type: http, source: "%s", output_path: out}]`, serveBytes(t, nil)), "a folder is in the place of this file")
	p.want(contents{"out/a": "old", "out/z": "a file"})
}

func TestLeftoversOfAKilledRunAreCleared(t *testing.T) {
	p := newProject(t)
	p.write("vendor/"+partial+"/half", "ha")
	p.write("vendor/old/"+partial, "ha")
	url := serveBytes(t, tarOf(t, "a=1"))
	must(t, p.fetch(`[{type: http, source: "%[1]s", output_path: vendor/new, unpack: true}, {type: http, source: "%[1]s", output_path: vendor/old, unpack: true}]`, url))
	p.want(contents{"vendor/new/a": "1", "vendor/old/a": "1"})
}

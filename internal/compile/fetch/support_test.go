package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A project is a folder to fetch into.
type project struct {
	*testing.T
	Options
	limits     limits
	unselected string // the dependencies of other targets
	warnings   string // of the last call
}

func newProject(t *testing.T) *project {
	dir := t.TempDir()
	p := &project{T: t, Options: Options{Dir: dir, OutputPath: dir, CacheDir: t.TempDir(), Fetch: compile.FetchLocked}, limits: defaultLimits()}
	p.limits.firstDelay = time.Millisecond
	return p
}

// fetch does what a compile does with the dependencies in a YAML list.
func (p *project) fetch(format string, args ...any) error {
	p.Helper()
	return p.run(p.Context(), p.Options, fmt.Sprintf(format, args...))
}

// compile is fetch without any flag.
func (p *project) compile(format string, args ...any) error {
	p.Helper()
	o := p.Options
	o.Fetch = compile.FetchMarked
	return p.run(p.Context(), o, fmt.Sprintf(format, args...))
}

func (p *project) run(ctx context.Context, o Options, list string) (err error) {
	parse := func(list string) (all []settings.Dependency) {
		parsed, err := codec.ReadYAML([]byte(list), codec.ReadOptions{File: "app.yml"})
		must(p.T, err)
		for _, entry := range parsed.Items() {
			all = append(all, settings.DecodeDependency(entry))
		}
		return all
	}
	d := Dependencies{Selected: parse(list), Partial: p.unselected != ""}
	d.All = func() ([]settings.Dependency, bool) { return append(parse(list), parse(p.unselected)...), true }
	f := New(o)
	f.limits = p.limits
	for changed := true; changed && err == nil; {
		changed, err = f.Sync(ctx, d)
	}
	if err == nil {
		err = f.Verify(ctx, files.NewTree(o.Dir).NewReader(""), d)
	}
	p.warnings = shown(diag.Join(f.Warnings))
	return err
}

func (p *project) lock() string {
	text, _ := os.ReadFile(filepath.Join(p.Dir, "purser.lock"))
	return string(text)
}

func (p *project) remove(name string) { must(p.T, os.RemoveAll(filepath.Join(p.Dir, name))) }

func (p *project) wantWarning(part string) {
	p.Helper()
	if !strings.Contains(p.warnings, part) || part == "" && p.warnings != "" {
		p.Errorf("want the warning %q, got:\n%s", part, p.warnings)
	}
}

func (p *project) write(name, text string) {
	p.Helper()
	writeFile(p.T, filepath.Join(p.Dir, name), text)
}

// contents is a folder's content by name. An executable's name ends in *, and an empty folder's in /.
type contents map[string]string

func (p *project) want(want contents) {
	p.Helper()
	got := contents{}
	tree := os.DirFS(p.Dir)
	must(p.T, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		must(p.T, err)
		info, err := entry.Info()
		must(p.T, err)
		switch children, _ := fs.ReadDir(tree, name); {
		case name == "purser.lock":
		case info.IsDir() && len(children) == 0 && name != ".":
			got[name+"/"] = ""
		case info.Mode()&fs.ModeSymlink != 0:
			got[name] = "a link"
		case !info.IsDir():
			text, err := fs.ReadFile(tree, name)
			must(p.T, err)
			if info.Mode()&0o100 != 0 {
				name += "*"
			}
			got[name] = string(text)
		}
		return nil
	}))
	if !maps.Equal(got, want) {
		p.Errorf("the project holds\n%q\nwant\n%q", got, want)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(shown(err))
	}
}

// shown returns all that a user sees of an error.
func shown(err error) string {
	var text strings.Builder
	for _, d := range diag.All(err) {
		fmt.Fprintf(&text, "%s\n%s\n%s\n", d.Error(), d.Detail, d.Hint)
	}
	return text.String()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(shown(err), part) {
			t.Errorf("the error lacks %q:\n%s", part, shown(err))
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveBytes(t *testing.T, body []byte) (url string) {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write(body)
	})
}

// tarOf makes an archive of members written "name=text", "name*=text", "name/", "name->link" or "name=>hard link".
func tarOf(t testing.TB, members ...string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, m := range members {
		header, text := parseMember(m)
		must(t, w.WriteHeader(header))
		_, err := w.Write([]byte(text))
		must(t, err)
	}
	must(t, w.Close())
	return archive.Bytes()
}

func tgzOf(t testing.TB, members ...string) []byte { return gzipped(t, tarOf(t, members...)) }

func gzipped(t testing.TB, data []byte) []byte {
	var archive bytes.Buffer
	w := gzip.NewWriter(&archive)
	_, err := w.Write(data)
	must(t, err)
	must(t, w.Close())
	return archive.Bytes()
}

func zipOf(t testing.TB, members ...string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, m := range members {
		header, text := parseMember(m)
		zipped := &zip.FileHeader{Name: header.Name, Method: zip.Deflate}
		zipped.SetMode(header.FileInfo().Mode())
		body, err := w.CreateHeader(zipped)
		must(t, err)
		_, err = body.Write([]byte(text + header.Linkname))
		must(t, err)
	}
	must(t, w.Close())
	return archive.Bytes()
}

func parseMember(m string) (header *tar.Header, text string) {
	if name, link, ok := strings.Cut(m, "->"); ok {
		return &tar.Header{Name: name, Linkname: link, Typeflag: tar.TypeSymlink, Mode: 0o777}, ""
	}
	if name, link, ok := strings.Cut(m, "=>"); ok {
		return &tar.Header{Name: name, Linkname: link, Typeflag: tar.TypeLink, Mode: 0o644}, ""
	}
	name, text, ok := strings.Cut(m, "=")
	if !ok {
		return &tar.Header{Name: name, Typeflag: tar.TypeDir, Mode: 0o755}, ""
	}
	if name, ok := strings.CutSuffix(name, "*"); ok {
		return &tar.Header{Name: name, Size: int64(len(text)), Mode: 0o755}, text
	}
	return &tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644}, text
}

func withLogin(url string) string { return strings.Replace(url, "//", "//me:hunter2%25@", 1) }

func needsPassword(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2%" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// recordArguments puts a script in front of a program, and returns what it has been called with.
func recordArguments(t *testing.T, program string) func() string {
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >> '%s/log'\nexec '%s' \"$@\"\n", dir, proctest.Need(t, program))
	must(t, os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() string {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		return string(log)
	}
}

func wantNoPassword(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text == "" || strings.Contains(text, "hunter2") {
			t.Errorf("empty, or with the password:\n%s", text)
		}
	}
}

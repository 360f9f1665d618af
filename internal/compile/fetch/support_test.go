package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
)

// A project is a folder to fetch into.
type project struct {
	*testing.T
	Options
	limits limits
}

func newProject(t *testing.T) *project {
	dir := t.TempDir()
	return &project{t, Options{Dir: dir, OutputPath: dir, Fetch: true}, defaultLimits()}
}

// fetch runs the dependencies in a YAML list.
func (p *project) fetch(format string, args ...any) error {
	p.Helper()
	list, err := codec.ReadYAML(fmt.Appendf(nil, format, args...), codec.ReadOptions{File: "app.yml"})
	must(p.T, err)
	return run(p.Context(), list.Items(), p.Options, p.limits)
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

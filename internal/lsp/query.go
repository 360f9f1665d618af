package lsp

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/lsp/workspace"
	"github.com/purser-dev/purser/pkg/diag"
)

// queryParams are those of all the requests about one file.
type queryParams struct {
	protocol.TextDocumentPositionParams
	Context struct{ IncludeDeclaration bool }
	NewName string
}

// A query is a request about a place in a target or a class.
type query struct {
	view
	source.Spot
	params   queryParams
	document *source.Document
	offset   int
	asked    time.Time
}

// about answers null for any other file, since an editor asks about every YAML file that it has open.
func about[Result any](s *server, answer func(context.Context, *query) (Result, error)) func(context.Context, queryParams) (Result, error) {
	return func(ctx context.Context, p queryParams) (none Result, err error) {
		q := &query{params: p, asked: time.Now()}
		path, ok := pathOf(p.TextDocument.URI)
		if !ok {
			return none, nil
		}
		w := s.workspaces.For(path, s.client.folders)
		if w == nil {
			return none, nil
		}
		q.view = view{w.Snapshot(s.open)}
		if q.document = q.Document(path); q.document == nil {
			return none, nil
		}
		q.offset = q.document.Offset(p.Position)
		q.Spot = q.document.Find(q.offset)
		return answer(ctx, q)
	}
}

// A view gives the places of a project as the editor names them.
type view struct{ *workspace.Snapshot }

// uri keeps the editor's spelling for a file that it has open.
func (v view) uri(path string) string {
	if buffer := v.Buffers[path]; buffer != nil {
		return buffer.URI
	}
	return uriOf(path)
}

func (v view) location(d *source.Document, span source.Span) protocol.Location {
	return protocol.Location{URI: v.uri(d.Path), Range: d.Range(span)}
}

func (v view) top(path string) protocol.Location { return protocol.Location{URI: v.uri(path)} }

func (v view) locationAt(pos diag.Pos) protocol.Location {
	path := v.Abs(pos.File)
	text := v.Text(path)
	return protocol.Location{URI: v.uri(path), Range: text.Range(text.SpanOf(&diag.Diagnostic{Pos: pos}))}
}

// unique keeps the first of equal locations.
func unique(all []protocol.Location) []protocol.Location {
	seen := map[protocol.Location]bool{}
	return slices.DeleteFunc(all, func(l protocol.Location) (repeated bool) {
		repeated, seen[l] = seen[l], true
		return repeated
	})
}

func pathOf(uri string) (path string, ok bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return "", false
	}
	if path = u.Path; runtime.GOOS == "windows" && u.Host != "" {
		path = "//" + u.Host + path
	} else if runtime.GOOS == "windows" {
		path = strings.TrimPrefix(path, "/") // which stands before the drive
		drive := filepath.VolumeName(path)
		path = strings.ToUpper(drive) + path[len(drive):]
	}
	return filepath.Clean(path), true
}

func uriOf(path string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if share, ok := strings.CutPrefix(u.Path, "//"); ok {
		u.Host, u.Path, _ = strings.Cut(share, "/")
	}
	return u.String()
}

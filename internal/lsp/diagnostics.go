package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/lsp/workspace"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	typingPause  = 100 * time.Millisecond // before a check starts
	pollInterval = time.Second            // between two looks at the disk
	givingWay    = 2 * time.Millisecond

	maxPerFile = 200
)

// A report is what the editor was last told of one project, by URI.
type report struct {
	of    *workspace.Snapshot
	files map[string]protocol.PublishDiagnosticsParams
}

// checkUntilClosed keeps the editor's diagnostics current, for each project of which it has opened a file.
func (s *server) checkUntilClosed(conn *jsonrpc2.Conn) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var projects []*workspace.Workspace
	reports := map[*workspace.Workspace]report{}
	for {
		select {
		case <-conn.DisconnectNotify():
			return
		case <-poll.C:
		case <-s.changed:
		}
		ctx := s.untilEdit()
		select {
		case <-ctx.Done(): // the edit wakes this loop again
			continue
		case <-time.After(typingPause):
		}
		projects = s.projects(projects)
		for _, w := range projects {
			reports[w] = s.check(ctx, conn, w.Snapshot(s.open), reports[w])
		}
	}
}

func (s *server) check(ctx context.Context, conn *jsonrpc2.Conn, snapshot *workspace.Snapshot, last report) report {
	if snapshot == last.of {
		return last
	}
	found, err := snapshot.Check(ctx, func() {
		for s.answering.Load() > 0 && ctx.Err() == nil {
			time.Sleep(givingWay)
		}
	})
	if err != nil {
		return last
	}
	next := report{snapshot, view{snapshot}.byFile(found)}
	news := maps.Clone(next.files)
	for uri, told := range last.files {
		if now, stays := news[uri]; !stays {
			news[uri] = protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}}
		} else if reflect.DeepEqual(now, told) {
			delete(news, uri)
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(news)) {
		_ = conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, news[uri]) // after a failure the connection ends
	}
	return next
}

// byFile has an entry for each open file too, so that the editor learns that a version has no faults.
func (v view) byFile(found []*diag.Diagnostic) map[string]protocol.PublishDiagnosticsParams {
	all, refs := map[string]protocol.PublishDiagnosticsParams{}, v.refs()
	for _, buffer := range v.Buffers {
		all[buffer.URI] = protocol.PublishDiagnosticsParams{URI: buffer.URI, Version: new(protocol.UInteger(max(buffer.Version, 0))), Diagnostics: []protocol.Diagnostic{}}
	}
	for _, d := range found {
		for _, path := range v.filesOf(d) {
			file := all[v.uri(path)]
			if file.URI = v.uri(path); len(file.Diagnostics) < maxPerFile {
				file.Diagnostics = append(file.Diagnostics, protocol.Diagnostic{
					Range: v.rangeOf(path, d), Severity: new(protocol.DiagnosticSeverityError + protocol.DiagnosticSeverity(d.Severity)),
					Source: new("purser"), Message: refs.hide(message(d)),
				})
			}
			all[file.URI] = file
		}
	}
	return all
}

// filesOf puts a diagnostic that has no place in its targets, or else in each open file.
func (v view) filesOf(d *diag.Diagnostic) (paths []string) {
	if d.Pos.File != "" {
		return []string{v.Abs(d.Pos.File)}
	}
	if len(d.Targets) == 0 {
		return slices.Collect(maps.Keys(v.Buffers))
	}
	for _, file := range v.Files {
		if _, met := slices.BinarySearch(d.Targets, file.Name); met && file.IsTarget {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// rangeOf narrows a fault of a string to the expression that it is about.
func (v view) rangeOf(path string, d *diag.Diagnostic) protocol.Range {
	text := v.Text(path)
	span := text.SpanOf(d)
	if document := v.Document(path); document != nil && d.End.Line == 0 {
		if n := document.Find(span.Start).Node; n != nil {
			if i := slices.IndexFunc(n.Expressions, func(e source.Expression) bool { return e.Written == d.Subject() }); i >= 0 {
				span = n.Expressions[i].Span
			}
		}
	}
	return text.Range(span)
}

func message(d *diag.Diagnostic) string {
	lines := []string{d.Message}
	if d.Detail != "" {
		lines = append(lines, d.Detail)
	}
	if d.Hint != "" {
		lines = append(lines, "hint: "+d.Hint)
	}
	if len(d.Targets) > 0 {
		lines = append(lines, "in "+suggest.List(d.Targets, 3))
	}
	return strings.Join(lines, "\n")
}

// listed shows the first few items, and counts the others.
func listed[Item any](items []Item, most int, show func(Item) string) string {
	shown := make([]string, len(items))
	for i, item := range items[:min(most, len(items))] {
		shown[i] = show(item)
	}
	return suggest.List(shown, most)
}

package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// An editor is a client of a server, whose project lies in a folder with an awkward name below the editor's own.
type editor struct {
	testing.TB
	dir      string
	conn     *jsonrpc2.Conn
	ended    chan error
	buffers  map[string]string
	versions int

	mu        sync.Mutex
	published map[string]protocol.PublishDiagnosticsParams
}

type object = map[string]any

func newEditor(tb testing.TB, files map[string]string) *editor {
	e := connect(tb)
	for name, text := range files {
		e.write(name, text)
	}
	e.initialize(object{
		"workspace":    object{"workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"rename"}}},
		"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}},
	})
	return e
}

func connect(tb testing.TB) *editor {
	e := &editor{
		TB: tb, dir: filepath.Join(tb.TempDir(), "déploy 100% #1"), ended: make(chan error, 1),
		buffers: map[string]string{}, published: map[string]protocol.PublishDiagnosticsParams{},
	}
	fromEditor, toServer, _ := os.Pipe()
	fromServer, toEditor, _ := os.Pipe()
	go func() {
		e.ended <- Serve(context.Background(), fromEditor, toEditor, io.Discard)
		close(e.ended)
	}()
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes{fromServer, toServer}, jsonrpc2.VSCodeObjectCodec{}), e)
	tb.Cleanup(func() {
		_, _ = e.conn.Close(), toServer.Close()
		<-e.ended
		_, _ = fromEditor.Close(), toEditor.Close()
	})
	return e
}

func (e *editor) initialize(capabilities object) {
	e.must(e.conn.Call(e.Context(), "initialize", object{"rootUri": uriOf(filepath.Dir(e.dir)), "capabilities": capabilities}, nil))
	e.must(e.conn.Notify(e.Context(), "initialized", object{}))
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	p, err := paramsOf[protocol.PublishDiagnosticsParams](req)
	if err != nil {
		panic(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.published[e.name(p.URI)] = p
}

func (e *editor) must(err error) {
	if e.Helper(); err != nil {
		e.Fatal(err)
	}
}

// path takes a name that starts at the inventory folder.
func (e *editor) path(name string) string { return filepath.Join(e.dir, "inventory", name) }

func (e *editor) name(uri string) string {
	path, _ := pathOf(uri)
	name, _ := filepath.Rel(e.path(""), path)
	return filepath.ToSlash(name)
}

func (e *editor) write(name, text string) {
	e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o755))
	e.must(os.WriteFile(e.path(name), []byte(text), 0o644))
}

func (e *editor) text(name string) string {
	if text, open := e.buffers[name]; open {
		return text
	}
	data, err := os.ReadFile(e.path(name))
	e.must(err)
	return strings.TrimPrefix(string(data), "\ufeff")
}

// edit gives a buffer a text, and opens it if need be.
func (e *editor) edit(name, text string) {
	e.versions++
	document := object{"uri": uriOf(e.path(name)), "version": e.versions}
	if _, open := e.buffers[name]; open {
		e.must(e.conn.Notify(e.Context(), "textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}}))
	} else {
		document["text"] = text
		e.must(e.conn.Notify(e.Context(), "textDocument/didOpen", object{"textDocument": document}))
	}
	e.buffers[name] = text
}

func (e *editor) open(name string) { e.edit(name, e.text(name)) }

// at returns the params for the place of the ^ in a piece of a file.
func (e *editor) at(name, piece string) object {
	e.Helper()
	i := strings.Index(e.text(name), strings.Replace(piece, "^", "", 1))
	if i < 0 {
		e.Fatalf("%s does not have %q", name, piece)
	}
	lines := strings.Split(e.text(name)[:i+strings.Index(piece, "^")], "\n")
	position := object{"line": len(lines) - 1, "character": len(utf16.Encode([]rune(lines[len(lines)-1])))}
	return object{"textDocument": object{"uri": uriOf(e.path(name))}, "position": position, "context": object{"includeDeclaration": true}}
}

func ask[Result any](e *editor, method string, params object) (result Result) {
	e.Helper()
	e.must(e.conn.Call(e.Context(), method, params, &result))
	return result
}

// offset counts as an editor does, and not by the server's code.
func offset(text string, p protocol.Position) int {
	lines := strings.SplitAfter(text, "\n")
	if int(p.Line) >= len(lines) { // it is about an older text
		return len(text)
	}
	units := utf16.Encode([]rune(lines[p.Line]))
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(units[:min(int(p.Character), len(units))])))
}

// show returns FILE:LINE and the text in the range.
func (e *editor) show(name string, r protocol.Range) string {
	text := e.text(name)
	return strings.TrimSpace(fmt.Sprintf("%s:%d %s", name, r.Start.Line+1, text[offset(text, r.Start):offset(text, r.End)]))
}

func (e *editor) hover(name, piece string) string {
	e.Helper()
	return ask[struct{ Contents protocol.MarkupContent }](e, "textDocument/hover", e.at(name, piece)).Contents.Value
}

func (e *editor) places(method, name, piece string) (shown []string) {
	e.Helper()
	for _, l := range ask[[]protocol.Location](e, "textDocument/"+method, e.at(name, piece)) {
		shown = append(shown, e.show(e.name(l.URI), l.Range))
	}
	return shown
}

// complete types a text in which ^ is the cursor, and returns the text that each choice gives.
func (e *editor) complete(name, typed string) map[string]string {
	e.Helper()
	text, results := strings.Replace(typed, "^", "", 1), map[string]string{}
	e.edit(name, text)
	type item struct{ TextEdit protocol.TextEdit }
	for _, item := range ask[struct{ Items []item }](e, "textDocument/completion", e.at(name, typed)).Items {
		results[item.TextEdit.NewText] = applied(text, item.TextEdit)
	}
	return results
}

func applied(text string, edits ...protocol.TextEdit) string {
	slices.SortFunc(edits, func(a, b protocol.TextEdit) int { return offset(text, b.Range.Start) - offset(text, a.Range.Start) })
	for _, edit := range edits {
		text = text[:offset(text, edit.Range.Start)] + edit.NewText + text[offset(text, edit.Range.End):]
	}
	return text
}

// rename carries out the answer on the disk.
func (e *editor) rename(name, piece, to string) error {
	params := e.at(name, piece)
	params["newName"] = to
	var edit struct{ DocumentChanges []json.RawMessage }
	if err := e.conn.Call(e.Context(), "textDocument/rename", params, &edit); err != nil {
		return err
	}
	for _, raw := range edit.DocumentChanges {
		var change struct {
			OldURI, NewURI string
			TextDocument   struct{ URI string }
			Edits          []protocol.TextEdit
		}
		if e.must(json.Unmarshal(raw, &change)); change.NewURI == "" {
			e.write(e.name(change.TextDocument.URI), applied(e.text(e.name(change.TextDocument.URI)), change.Edits...))
		} else {
			e.write(e.name(change.NewURI), e.text(e.name(change.OldURI)))
			e.must(os.Remove(e.path(e.name(change.OldURI))))
		}
	}
	return nil
}

// awaitDiagnostics waits until there is one for each of these, which start as "FILE:LINE TEXT: SEVERITY MESSAGE" does.
func (e *editor) awaitDiagnostics(want ...string) {
	e.Helper()
	var got []string
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		var current bool
		if got, current = e.diagnostics(); current && slices.EqualFunc(got, want, strings.HasPrefix) {
			return
		}
	}
	e.Fatalf("got %q, want %q", got, want)
}

func (e *editor) diagnostics() (shown []string, current bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range e.published {
		current = current || p.Version != nil && int(*p.Version) == e.versions
	}
	for _, name := range slices.Sorted(maps.Keys(e.published)) {
		for _, d := range e.published[name].Diagnostics {
			if current {
				shown = append(shown, fmt.Sprintf("%s: %s %s", e.show(name, d.Range), []string{1: "error", "warning", "note"}[*d.Severity], d.Message))
			}
		}
	}
	return shown, current
}

func (e *editor) expect(got []string, want ...string) {
	if e.Helper(); !slices.Equal(got, want) {
		e.Errorf("got %q, want %q", got, want)
	}
}

// holds checks that text has the pieces in this order.
func (e *editor) holds(text string, pieces ...string) {
	e.Helper()
	rest := text
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			e.Errorf("%q is missing from:\n%s", piece, text)
			return
		}
	}
}

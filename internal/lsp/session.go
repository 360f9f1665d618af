package lsp

import (
	"context"
	"maps"
	"slices"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/workspace"
)

// A client is what the editor has said of itself.
type client struct {
	folders                  []string
	nestsSymbols, movesFiles bool
}

// initializeParams has only what the server uses, so that it reads those of any version of the protocol.
type initializeParams struct {
	RootURI          string
	WorkspaceFolders []protocol.WorkspaceFolder
	Capabilities     struct {
		Workspace struct {
			WorkspaceEdit struct{ ResourceOperations []string }
		}
		TextDocument struct {
			DocumentSymbol struct{ HierarchicalDocumentSymbolSupport bool }
		}
	}
}

func (s *server) initialize(_ context.Context, p initializeParams) (protocol.InitializeResult, error) {
	s.client.nestsSymbols = p.Capabilities.TextDocument.DocumentSymbol.HierarchicalDocumentSymbolSupport
	s.client.movesFiles = slices.Contains(p.Capabilities.Workspace.WorkspaceEdit.ResourceOperations, "rename")
	for _, folder := range append(p.WorkspaceFolders, protocol.WorkspaceFolder{URI: p.RootURI}) {
		if path, ok := pathOf(folder.URI); ok && !slices.Contains(s.client.folders, path) {
			s.client.folders = append(s.client.folders, path)
		}
	}
	s.enter(serving)
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "purser"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:   protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"{", ":", ".", "/"}},
			RenameProvider:     protocol.RenameOptions{PrepareProvider: new(true)},
			HoverProvider:      true, DefinitionProvider: true, ReferencesProvider: true,
			DocumentSymbolProvider: true, WorkspaceSymbolProvider: true,
		},
	}, nil
}

// notificationParams are those of all the notifications that the server takes.
type notificationParams struct {
	ID             jsonrpc2.ID
	TextDocument   protocol.TextDocumentItem
	ContentChanges []protocol.TextDocumentContentChangeEventWhole
}

// notified wakes the checker for any notification, since some say that a file was saved or has changed on the disk.
func (s *server) notified(ctx context.Context, req *jsonrpc2.Request) {
	p, err := paramsOf[notificationParams](req)
	if err != nil {
		return // a notification has no answer
	}
	document := p.TextDocument
	switch req.Method {
	case protocol.MethodCancelRequest:
		s.cancel(p.ID)
		return
	case protocol.MethodTextDocumentDidOpen:
		s.setBuffer(document.URI, &workspace.Buffer{URI: document.URI, Version: document.Version, Text: document.Text})
	case protocol.MethodTextDocumentDidClose:
		s.setBuffer(document.URI, nil)
	case protocol.MethodTextDocumentDidChange:
		for _, change := range p.ContentChanges {
			s.setBuffer(document.URI, &workspace.Buffer{URI: document.URI, Version: document.Version, Text: change.Text})
		}
		s.renew(ctx)
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// setBuffer takes nil for a file that is closed.
func (s *server) setBuffer(uri string, buffer *workspace.Buffer) {
	path, ok := pathOf(uri)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers = maps.Clone(s.buffers)
	if s.buffers[path] = buffer; buffer == nil {
		delete(s.buffers, path)
	}
}

// renew ends the work on the text before an edit.
func (s *server) renew(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outdate(&jsonrpc2.Error{Code: codeContentModified, Message: "a file was edited meanwhile"})
	s.current, s.outdate = context.WithCancelCause(ctx)
}

func (s *server) untilEdit() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *server) open() workspace.Buffers {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buffers
}

// projects adds those of the open files to found.
func (s *server) projects(found []*workspace.Workspace) []*workspace.Workspace {
	for _, path := range slices.Sorted(maps.Keys(s.open())) {
		if w := s.workspaces.For(path, s.client.folders); w != nil && !slices.Contains(found, w) {
			found = append(found, w)
		}
	}
	return found
}

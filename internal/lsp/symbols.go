package lsp

import (
	"cmp"
	"context"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/lsp/workspace"
	"github.com/purser-dev/purser/pkg/value"
)

const maxSymbols = 500

func nestedSymbols(_ context.Context, q *query) ([]protocol.DocumentSymbol, error) {
	return symbolsBelow(q.document, q.document.Root), nil
}

func symbolsBelow(d *source.Document, parent *source.Node) (symbols []protocol.DocumentSymbol) {
	for _, n := range parent.Children {
		if name, kind, ok := symbolOf(n); ok {
			symbols = append(symbols, protocol.DocumentSymbol{
				Name: name, Kind: kind, Range: d.Range(n.Whole), SelectionRange: d.Range(cmp.Or(n.Key, n.Whole)), Children: symbolsBelow(d, n),
			})
		}
	}
	return symbols
}

func flatSymbols(_ context.Context, q *query) (symbols []protocol.SymbolInformation, err error) {
	for n := range q.document.Root.All() {
		if name, kind, ok := symbolOf(n); ok {
			symbols = append(symbols, protocol.SymbolInformation{Name: name, Kind: kind, Location: q.location(q.document, n.Whole), ContainerName: &n.Parent.Name})
		}
	}
	return symbols, nil
}

// symbolOf leaves out the scalars of a list, but for classes. An editor refuses a blank name.
func symbolOf(n *source.Node) (name string, kind protocol.SymbolKind, ok bool) {
	name, kind = n.Name, protocol.SymbolKindProperty
	switch section, _ := n.Path(); {
	case n.Value.Kind() == value.Map:
		kind = protocol.SymbolKindObject
	case n.Value.Kind() == value.List:
		kind = protocol.SymbolKindArray
	case n.IsItem && section == source.Classes:
		name, kind = n.Value.Text(), protocol.SymbolKindClass
	case n.IsItem:
		return "", kind, false
	}
	return cmp.Or(strings.TrimSpace(name), `""`), kind, true
}

// workspaceSymbols returns the targets and classes whose name holds the query, and then such parameters.
func (s *server) workspaceSymbols(ctx context.Context, p protocol.WorkspaceSymbolParams) ([]protocol.SymbolInformation, error) {
	var projects []*workspace.Workspace
	for _, folder := range s.client.folders {
		projects = append(projects, s.workspaces.Below(folder)...)
	}
	search := symbolSearch{wanted: strings.ToLower(p.Query), found: []protocol.SymbolInformation{}}
	for _, w := range s.projects(projects) {
		search.view = view{w.Snapshot(s.open)}
		documents, err := search.Documents(ctx)
		if err != nil {
			return nil, err
		}
		search.in(documents)
	}
	return search.found, nil
}

type symbolSearch struct {
	view
	wanted string
	found  []protocol.SymbolInformation
}

func (s *symbolSearch) in(documents []*source.Document) {
	for _, d := range documents {
		if d.IsTarget {
			s.try(d, source.Span{}, d.Name, protocol.SymbolKindModule)
		} else {
			s.try(d, source.Span{}, d.Name, protocol.SymbolKindClass)
		}
	}
	for _, d := range documents {
		for n := range d.Root.All() {
			if section, path := n.Path(); section == source.Parameters && len(path) > 0 && !n.IsItem {
				s.try(d, n.Key, strings.Join(path, "."), protocol.SymbolKindProperty)
			}
		}
	}
}

func (s *symbolSearch) try(d *source.Document, span source.Span, name string, kind protocol.SymbolKind) {
	if len(s.found) < maxSymbols && name != "" && strings.Contains(strings.ToLower(name), s.wanted) {
		s.found = append(s.found, protocol.SymbolInformation{Name: name, Kind: kind, Location: s.location(d, span), ContainerName: new(s.Display(d.Path))})
	}
}

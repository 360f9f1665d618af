package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	maxChoices = 500
	wordEnds   = " \t[]{},\"'\ufeff"
)

var openTag = once.Regexp(`\?[{<](?:(\w+):([^\s{}<>|]*)|\w*)$`)

// An offer is what may stand for the text from start to the cursor.
type offer struct {
	start   int
	kind    protocol.CompletionItemKind
	choices []string
}

func completion(ctx context.Context, q *query) (*protocol.CompletionList, error) {
	line := q.document.LineAt(q.offset)
	before := q.document.Content[line.Start:q.offset]
	var o offer
	if open := q.openReference(before); open >= 0 {
		o = q.offerParameters(ctx, line.Start+open)
	} else if tag := openTag().FindStringSubmatch(before); tag != nil {
		o = q.offerRefs(tag[0], tag[1], tag[2])
	} else {
		o = q.offerStructure(ctx, line.Start+afterLast(before, wordEnds))
	}
	return q.list(o), nil
}

// list leaves the filtering to the editor, unless there are too many choices.
func (q *query) list(o offer) *protocol.CompletionList {
	slices.Sort(o.choices)
	choices, span := slices.Compact(o.choices), source.Span{Start: o.start, End: q.offset}
	list := &protocol.CompletionList{IsIncomplete: len(choices) > maxChoices, Items: []protocol.CompletionItem{}}
	for _, choice := range choices {
		if !list.IsIncomplete || len(list.Items) < maxChoices && strings.Contains(choice, q.document.Of(span)) {
			edit := protocol.TextEdit{Range: q.document.Range(span), NewText: choice}
			list.Items = append(list.Items, protocol.CompletionItem{Label: choice, Kind: &o.kind, TextEdit: edit})
		}
	}
	return list
}

// afterLast returns the offset that follows the last of these characters in text, or 0.
func afterLast(text, characters string) int {
	return len(strings.TrimRightFunc(text, func(r rune) bool { return !strings.ContainsRune(characters, r) }))
}

// openReference returns where the innermost reference starts that the text leaves open, or -1.
func (q *query) openReference(text string) int {
	syntax, open := q.Inventory.Syntax(), []int{-1}
	for i := range text {
		if strings.HasPrefix(text[i:], syntax.Open) {
			open = append(open, i)
		} else if strings.HasPrefix(text[i:], syntax.Close) && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
	return open[len(open)-1]
}

// offerParameters has the backend read the path so far, which may be relative or a resolver's argument.
func (q *query) offerParameters(ctx context.Context, open int) offer {
	syntax := q.Inventory.Syntax()
	inner := open + len(syntax.Open)
	o := offer{start: inner + afterLast(q.document.Content[inner:q.offset], syntax.Delimiter+":"), kind: protocol.CompletionItemKindVariable}
	var at []string
	if cursor, ok := q.document.CursorAt(source.Span{Start: open, End: q.offset}); ok && len(cursor.Path) > 0 {
		at = cursor.Path[1:]
	}
	found := q.Inventory.Expressions(q.document.Content[open:o.start]+source.Placeholder+syntax.Close, at)
	if len(found) > 0 {
		if path := found[len(found)-1].Path; len(path) > 0 && path[len(path)-1] == source.Placeholder {
			o.choices = q.keysBelow(ctx, path[:len(path)-1])
		}
	}
	return o
}

// keysBelow returns those that related files write, and those that one target has in the end.
func (q *query) keysBelow(ctx context.Context, path []string) []string {
	keys := map[string]bool{}
	add := func(mapping value.Value) {
		for _, entry := range mapping.Entries() {
			keys[source.Unmarked(q.Inventory.Syntax(), pyfmt.Str(entry.Key))] = true
		}
	}
	related, _ := q.Related(ctx, q.document) // these fail only if ctx ends
	targets, _ := q.someUsers(ctx)
	for _, d := range related {
		if n := d.Parameter(path); n != nil {
			add(n.Value)
		}
	}
	if len(targets) > 0 && len(path) > 0 {
		parameter, _ := subject{path: strings.Join(path, ".")}.in(ctx, q.Inventory, targets[0]) // it may have none
		add(parameter.Value)
	} else if len(targets) > 0 {
		for _, automatic := range []string{"_reclass_", "_kapitan_"} {
			if _, err := q.Inventory.Explain(ctx, targets[0], automatic); err == nil {
				keys[automatic] = true
			}
		}
	}
	return slices.Collect(maps.Keys(keys))
}

func (q *query) offerRefs(tag, typeName, path string) offer {
	if typeName != "" {
		return offer{q.offset - len(path), protocol.CompletionItemKindFile, q.refs().paths(typeName, path)}
	}
	o := offer{start: q.offset - len(tag) + len("?{"), kind: protocol.CompletionItemKindEnumMember}
	for _, t := range q.Project.Refs.Registry.Types() {
		o.choices = append(o.choices, t.Name)
	}
	return o
}

// offerStructure is for a word of the file's own: a class, a key, or one of the values that a setting takes.
func (q *query) offerStructure(ctx context.Context, start int) offer {
	o := offer{start: start, kind: protocol.CompletionItemKindProperty}
	rest := q.document.Content[q.offset:q.document.LineAt(q.offset).End] + " "
	cursor, ok := q.document.CursorAt(source.Span{Start: start, End: q.offset + strings.IndexAny(rest, wordEnds+":")})
	switch {
	case !ok || strings.HasSuffix(q.document.Content[start:q.offset], ":"): // a key that is complete
	case len(cursor.Path) == 0:
		o.choices = []string{source.Classes, source.Parameters, "applications", "exports"}
	case cursor.Path[0] == source.Classes:
		o.kind, o.choices = protocol.CompletionItemKindClass, q.classNames()
	case cursor.Path[0] == source.Parameters:
		o.choices = settings.New(q.Options.Types).Choices(cursor.Document.Get(source.Parameters), source.Placeholder)
		if !cursor.IsKey {
			o.kind = protocol.CompletionItemKindEnumMember
		} else if len(cursor.Path) <= 2 || o.choices == nil {
			o.choices = append(o.choices, q.keysBelow(ctx, cursor.Path[1:])...)
		}
		o.choices = slices.DeleteFunc(o.choices, cursor.Repeats)
	}
	return o
}

// classNames are those of all other classes.
func (q *query) classNames() (names []string) {
	for _, file := range q.Files {
		if !file.IsTarget && file.Path != q.document.Path {
			names = append(names, file.Name)
		}
	}
	return names
}

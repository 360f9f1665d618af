package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/lsp/workspace"
	"github.com/purser-dev/purser/internal/python/fnmatch"
)

// A renaming gives a class another name. The editor carries it out.
type renaming struct {
	view
	class      *source.Document
	name, path string
	texts      map[string]string // of the files that change, by their new path
}

func (q *query) classToRename() (*source.Document, error) {
	switch {
	case q.Entry == nil:
		return nil, errors.New("only a class can be renamed: put the cursor on its name in a list of classes")
	case len(q.Entry.Paths) != 1 || fnmatch.IsPattern(q.Entry.Written) || q.Document(q.Entry.Paths[0]) == nil:
		return nil, fmt.Errorf("%s is not the name of one class", q.Entry.Written)
	}
	return q.Document(q.Entry.Paths[0]), nil
}

func prepareRename(_ context.Context, q *query) (*protocol.RangeWithPlaceholder, error) {
	class, err := q.classToRename()
	if err != nil {
		return nil, err
	}
	return &protocol.RangeWithPlaceholder{Range: q.document.Range(q.Entry.Span), Placeholder: class.Name}, nil
}

func (s *server) rename(ctx context.Context, q *query) (*protocol.WorkspaceEdit, error) {
	class, err := q.classToRename()
	if err != nil || class.Name == q.params.NewName {
		return nil, err
	}
	if !s.client.movesFiles {
		return nil, errors.New("renaming a class moves its file, which this editor does not do for a language server")
	}
	r := &renaming{view: q.view, class: class, name: q.params.NewName, texts: map[string]string{}}
	documents, err := q.Documents(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.choosePath(); err != nil {
		return nil, err
	}
	edit := &protocol.WorkspaceEdit{}
	for _, d := range documents {
		if d.Mended != d.Text && (d == class || strings.Contains(d.Content, class.Name[afterLast(class.Name, "."):])) {
			return nil, fmt.Errorf("%s has an error, which may hide a use of a class: fix that first", r.Display(d.Path))
		}
		if change := r.edit(d); change.Edits != nil {
			edit.DocumentChanges = append(edit.DocumentChanges, change)
		}
	}
	edit.DocumentChanges = append(edit.DocumentChanges, protocol.RenameFile{Kind: "rename", OldURI: r.uri(class.Path), NewURI: uriOf(r.path)})
	return edit, r.verify(ctx, documents, r.With(r.texts, class.Path))
}

// choosePath keeps the file's extension, and an init file stays one.
func (r *renaming) choosePath() error {
	parts := strings.Split(r.name, ".")
	isOdd := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
	}
	if slices.Contains(parts, "") || parts[len(parts)-1] == "init" || strings.ContainsFunc(r.name, isOdd) {
		return fmt.Errorf("%q is not a class name: write it in full, with letters, digits, _ and - between dots, and without a final init", r.name)
	}
	if other := r.Class(r.name); other != nil {
		return fmt.Errorf("the class %s exists already: %s", r.name, r.Display(other.Path))
	}
	old, ending := r.class.Path, filepath.Ext(r.class.Path)
	if filepath.Base(old) == "init"+ending && r.class.Name != "init" {
		ending = string(filepath.Separator) + "init" + ending
	}
	r.path = old[:len(old)-len(ending)-len(r.class.Name)] + filepath.Join(parts...) + ending
	if _, err := r.FS().Lstat(r.path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the class cannot move to %s, since something else is in the way", r.Display(r.path))
	}
	if info, err := (files.Disk{}).Lstat(old); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a link, or is not saved yet, so it cannot be moved", r.Display(old))
	}
	return nil
}

func (r *renaming) moved(path string) string {
	if path == r.class.Path {
		return r.path
	}
	return path
}

func (r *renaming) edit(d *source.Document) (change protocol.TextDocumentEdit) {
	change.TextDocument.URI = r.uri(d.Path)
	if buffer := r.Buffers[d.Path]; buffer != nil {
		change.TextDocument.Version = &buffer.Version
	}
	text := d.Content
	entries := slices.SortedFunc(slices.Values(d.Entries), func(a, b source.Entry) int { return a.Start - b.Start })
	entries = slices.CompactFunc(entries, func(a, b source.Entry) bool { return a.Span == b.Span }) // an alias stands at its anchor
	for _, entry := range slices.Backward(entries) {
		spelled := r.spell(d, entry)
		if spelled == entry.Written {
			continue
		}
		if isQuoted := strings.HasSuffix(text[:entry.Start], `"`) || strings.HasSuffix(text[:entry.Start], "'"); !isQuoted && codec.NeedsQuotes(spelled) {
			spelled = "'" + spelled + "'"
		}
		text = text[:entry.Start] + spelled + text[entry.End:]
		change.Edits = append(change.Edits, protocol.TextEdit{Range: d.Range(entry.Span), NewText: spelled})
	}
	if d == r.class || change.Edits != nil {
		r.texts[r.moved(d.Path)] = text
	}
	return change
}

// spell returns what an entry of d becomes. A relative name stays one where it can.
func (r *renaming) spell(d *source.Document, entry source.Entry) string {
	if len(entry.Paths) != 1 || fnmatch.IsPattern(entry.Written) {
		return entry.Written
	}
	rest := strings.TrimLeft(entry.Written, ".")
	dots, linked := strings.TrimSuffix(entry.Written, rest), r.Document(entry.Paths[0])
	switch {
	case linked == r.class:
		base, fits := strings.CutSuffix(linked.Name, rest)
		if near, stays := strings.CutPrefix(r.name, base); dots != "" && fits && stays {
			return dots + near
		}
		return r.name
	case linked != nil && d == r.class && dots != "" && filepath.Dir(d.Path) != filepath.Dir(r.path):
		return linked.Name
	}
	return entry.Written
}

// verify refuses a renaming after which a file or a target would have other classes, or have them in another order.
func (r *renaming) verify(ctx context.Context, documents []*source.Document, after *workspace.Snapshot) error {
	const reason = "a pattern, a name with a reference in it, or class_mappings depends on the name"
	isSame := func(was, is string) bool { return r.moved(was) == is }
	for _, d := range documents {
		next := after.Document(r.moved(d.Path))
		if next == nil || !slices.EqualFunc(d.Entries, next.Entries, func(a, b source.Entry) bool { return slices.EqualFunc(a.Paths, b.Paths, isSame) }) {
			return fmt.Errorf("the classes of %s would change: %s", r.Display(d.Path), reason)
		}
	}
	was, err := r.Hierarchies(ctx)
	is, laterErr := after.Hierarchies(ctx)
	if err = errors.Join(err, laterErr); err != nil {
		return err
	}
	for i := range was {
		if i >= len(is) || !slices.EqualFunc(was[i], is[i], func(a, b int) bool { return isSame(r.Files[a].Path, after.Files[b].Path) }) {
			return fmt.Errorf("the classes of the target %s would change: %s", r.Files[i].Name, reason)
		}
	}
	return nil
}

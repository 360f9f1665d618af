package source

import (
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// The sections of a file that the server looks into.
const (
	Classes    = "classes"
	Parameters = "parameters"
)

// A Document is a target or a class, as far as it parses. It must not be changed.
type Document struct {
	Path, Name string
	IsTarget   bool
	*Text

	Problems []*diag.Diagnostic
	// Mended is the text with the lines blanked that keep it from loading. It is Text if there are none.
	Mended  *Text
	Root    *Node
	Entries []Entry
}

// An Entry is one of a file's classes.
type Entry struct {
	Span
	Written string
	Paths   []string // of the classes that it stands for, if that is the same in every target
}

// A Node is a key or an item, with its value. What an alias repeats has a Node only where it is written.
type Node struct {
	Parent      *Node
	Name        string // the key without its mark, or the item's index
	IsItem      bool
	Key         Span // empty for an item
	Whole       Span // from the key to the end of the value
	Value       value.Value
	Children    []*Node
	Expressions []Expression // each inner one before the one around it
}

// An Expression is a ${...} in the value of a Node.
type Expression struct {
	Span
	Written string
	Path    []string // the parameter that it names, if that is the same in every target
}

// Parse indexes a file of inv, which has that text. outlineOf is Outline for another text in its place.
func Parse(inv *loader.Inventory, file loader.File, text string, outlineOf func(text string) loader.Outline) *Document {
	outline := inv.Outline(file)
	d := &Document{Path: file.Path, Name: file.Name, IsTarget: file.IsTarget, Text: NewText(text), Problems: outline.Problems, Root: &Node{}}
	if d.Mended = d.Text; firstFault(outline) != nil {
		d.Mended, outline = mend(d.Text, outline, outlineOf)
	}
	for _, link := range outline.Classes {
		span := d.Mended.Word(link.Entry.Pos(), link.Entry.Text())
		if last := len(d.Entries) - 1; last < 0 || d.Entries[last].Span != span {
			d.Entries = append(d.Entries, Entry{Span: span, Written: link.Entry.Text()})
		}
		if entry := &d.Entries[len(d.Entries)-1]; link.Path != "" {
			entry.Paths = append(entry.Paths, link.Path)
		}
	}
	d.Root.Value = outline.Document
	(&indexer{d, inv, inv.Syntax(), map[place]bool{}}).fill(d.Root)
	return d
}

type indexer struct {
	*Document
	inv     *loader.Inventory
	syntax  model.Syntax
	visited map[place]bool
}

// A mapping starts where its first key does, so the position alone does not tell them apart.
type place struct {
	line, column int
	isKey        bool
}

func (x *indexer) isNew(v value.Value, isKey bool) bool {
	at := place{v.Pos().Line, v.Pos().Column, isKey}
	seen := x.visited[at]
	x.visited[at] = true
	return !seen && at.line > 0
}

func (x *indexer) fill(n *Node) {
	for i, item := range n.Value.Items() {
		if x.isNew(item, false) {
			start := x.Mended.At(item.Pos())
			x.add(&Node{Parent: n, Name: strconv.Itoa(i), IsItem: true, Whole: Span{start, start}, Value: item}, true)
		}
	}
	for _, entry := range n.Value.Entries() {
		if x.isNew(entry.Key, true) {
			key := x.Mended.Word(entry.Key.Pos(), spelling(entry.Key))
			child := &Node{Parent: n, Name: Unmarked(x.syntax, pyfmt.Str(entry.Key)), Key: key, Whole: key, Value: entry.Value}
			x.add(child, !entry.Value.IsNull() && x.isNew(entry.Value, false))
		}
	}
	if text := strings.TrimRight(spelling(n.Value), " \t\n"); text != "" {
		x.fillScalar(n, text)
	}
}

func (x *indexer) add(n *Node, isWrittenHere bool) {
	if isWrittenHere {
		x.fill(n)
	}
	n.Parent.Children = append(n.Parent.Children, n)
	n.Parent.Whole = Span{min(n.Parent.Whole.Start, n.Whole.Start), max(n.Parent.Whole.End, n.Whole.End)}
}

func (x *indexer) fillScalar(n *Node, text string) {
	scalar := x.Scalar(n)
	n.Whole.End = max(n.Whole.End, scalar.Locate(len(text)-1, len(text)).End)
	if !strings.Contains(text, x.syntax.Open) {
		return
	}
	_, path := n.Path()
	for _, e := range x.inv.Expressions(n.Value.Text(), path) {
		n.Expressions = append(n.Expressions, Expression{scalar.Locate(e.Start, e.End), n.Value.Text()[e.Start:e.End], e.Path})
	}
}

func spelling(v value.Value) string {
	if v.Spelling() != "" {
		return v.Spelling()
	}
	return v.Text()
}

// Unmarked returns a key without the mark that changes how it merges.
func Unmarked(syntax model.Syntax, key string) string {
	for _, mark := range syntax.KeyMarks {
		if name, ok := strings.CutPrefix(key, mark); ok {
			return name
		}
	}
	return key
}

// Scalar returns what finds the parts of the value of n.
func (d *Document) Scalar(n *Node) *Scalar {
	return &Scalar{text: d.Mended, start: d.Mended.At(n.Value.Pos()), value: spelling(n.Value)}
}

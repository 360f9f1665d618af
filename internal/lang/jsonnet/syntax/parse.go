// Package syntax turns Jsonnet text into go-jsonnet's raw syntax tree.
//
// It guards that parser, which has no limit on nesting, and mends the valid text that it refuses.
// The tree is as written: nothing is desugared or checked, and strings still hold their escapes.
package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-jsonnet/ast"
	"github.com/google/go-jsonnet/formatter"

	"github.com/purser-dev/purser/pkg/diag"
)

// Past this column, counting characters for every node of a line would take quadratic time.
const widestCountedLine = 4096

// A File is a parsed text.
type File struct {
	Root ast.Node

	name   string
	lines  []string       // of the mended text; nil if it is ASCII
	spaces []ast.Location // where mending put one, in order
}

// Parse parses UTF-8 text. Positions get the given name.
func Parse(name, text string) (*File, error) {
	f := &File{name: name}
	gaps, tooDeep := scan(text)
	if tooDeep != nil {
		before := text[:tooDeep.offset]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		pos := diag.Pos{File: name, Line: 1 + strings.Count(before, "\n"), Column: 1 + utf8.RuneCountInString(line)}
		return nil, diag.Errorf(pos, "%s", tooDeep.message)
	}
	text = f.mend(text, gaps)
	if utf8.RuneCountInString(text) != len(text) {
		f.lines = strings.Split(text, "\n")
	}
	var err error
	if f.Root, err = parse(name, text); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

func parse(name, text string) (root ast.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("go-jsonnet's parser failed on this file: %v", cause)
		}
	}()
	root, _, err = formatter.SnippetToRawAST(name, text)
	return root, err
}

// mend puts a space at each offset, and notes where.
func (f *File) mend(text string, gaps []int) string {
	if len(gaps) == 0 {
		return text
	}
	var mended strings.Builder
	at, copied := ast.Location{Line: 1, Column: 1}, 0
	for _, gap := range gaps {
		piece := text[copied:gap]
		if last := strings.LastIndexByte(piece, '\n'); last >= 0 {
			at = ast.Location{Line: at.Line + strings.Count(piece, "\n"), Column: -last}
		}
		at.Column += len(piece)
		f.spaces = append(f.spaces, at)
		at.Column++
		mended.WriteString(piece)
		mended.WriteByte(' ')
		copied = gap
	}
	return mended.String() + text[copied:]
}

// Pos returns where a location of the tree is in the user's text. Its column counts characters.
func (f *File) Pos(at ast.Location) diag.Pos {
	column := at.Column
	if at.Line >= 1 && at.Line <= len(f.lines) && column >= 1 && column <= widestCountedLine {
		line := f.lines[at.Line-1]
		column = 1 + utf8.RuneCountInString(line[:min(len(line), column-1)])
	}
	column -= f.spacesBefore(at) - f.spacesBefore(ast.Location{Line: at.Line})
	return diag.Pos{File: f.name, Line: at.Line, Column: column}
}

func (f *File) spacesBefore(at ast.Location) int {
	n, _ := slices.BinarySearchFunc(f.spaces, at, func(a, b ast.Location) int {
		if ast.LocationBefore(a, b) {
			return -1
		}
		return 1
	})
	return n
}

// explain converts an error of the parser, whose type is not exported.
func (f *File) explain(err error) error {
	static, ok := err.(interface{ Loc() ast.LocationRange })
	if !ok {
		return diag.Errorf(diag.Pos{File: f.name}, "%w", err)
	}
	at := static.Loc()
	if at.IsSet() && at.File != nil && strings.HasPrefix(at.File.Lines[at.Begin.Line-1], "<<<<<<< ") {
		return diag.Errorf(f.Pos(at.Begin), "the file has an unresolved merge conflict")
	}
	message := strings.TrimSpace(strings.TrimPrefix(err.Error(), at.String()))
	first, size := utf8.DecodeRuneInString(message)
	return diag.Errorf(f.Pos(at.Begin), "%c%s", unicode.ToLower(first), strings.TrimSuffix(message[size:], "."))
}

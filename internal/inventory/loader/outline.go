package loader

import (
	"slices"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A File is a target or a class.
type File struct {
	Path     string // absolute
	Name     string
	IsTarget bool

	source *folder.Source
}

// Files returns the targets and then the classes, used or not.
func (inv *Inventory) Files() []File {
	var all []File
	for _, index := range []*folder.Index{inv.backend.Targets(), inv.backend.Classes()} {
		for _, s := range index.Sources {
			all = append(all, File{s.Path(), s.Name, index == inv.backend.Targets(), s})
		}
	}
	return all
}

// An Outline is one file as it is written.
type Outline struct {
	Document value.Value // null if it is not YAML
	Classes  []ClassLink
	Problems []*diag.Diagnostic // the errors and warnings that show without merging it
}

// A ClassLink leads from an entry of classes to one class. A pattern has one for each match.
type ClassLink struct {
	Entry value.Value
	Path  string // absolute; empty if there is no such class, or if only a target can tell which it is
}

// Outline parses one of Files. It reads no other file and runs no code.
func (inv *Inventory) Outline(file File) Outline {
	parsed := inv.backend.Outline(file.source)
	outline := Outline{Document: parsed.Document, Problems: slices.Concat(parsed.Warnings, diag.All(parsed.Err))}
	for _, link := range parsed.Links {
		outline.Classes = append(outline.Classes, ClassLink(link))
	}
	return outline
}

// An Expression is a part of a string that is replaced, such as ${...}.
type Expression struct {
	Start, End int      // in bytes
	Path       []string // the parameter that it names, if that is the same in every target; Explain knows the others
}

// Expressions finds those in the string at a path of parameters, each inner one before the one around it.
// A string with a syntax error has none.
func (inv *Inventory) Expressions(text string, at []string) []Expression {
	var all []Expression
	for _, e := range inv.backend.Expressions(text, at) {
		all = append(all, Expression(e))
	}
	return all
}

// Syntax is how the files of an inventory write a reference and a key.
type Syntax struct {
	Open, Delimiter, Close string   // as in ${a:b}
	KeyMarks               []string // each may stand before a key, to change how it merges
}

// Syntax returns that of the inventory's backend and settings.
func (inv *Inventory) Syntax() Syntax { return Syntax(inv.backend.Syntax()) }

package loader

import (
	"slices"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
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
	Classes  []model.ClassLink
	Problems []*diag.Diagnostic // the errors and warnings that show without merging it
}

// Outline parses one of Files. It reads no other file and runs no code.
func (inv *Inventory) Outline(file File) Outline {
	parsed := inv.backend.Outline(file.source)
	return Outline{Document: parsed.Document, Classes: parsed.Links, Problems: slices.Concat(parsed.Warnings, diag.All(parsed.Err))}
}

// Expressions finds those in the string at a path of parameters, each inner one before the one around it.
// A string with a syntax error has none.
func (inv *Inventory) Expressions(text string, at []string) []model.Expression {
	return inv.backend.Expressions(text, at)
}

// Syntax returns that of the inventory's backend and settings.
func (inv *Inventory) Syntax() model.Syntax { return inv.backend.Syntax() }

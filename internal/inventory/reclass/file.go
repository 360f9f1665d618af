package reclass

import (
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A file is a parsed target or class. Targets share it, so it must not be changed.
type file struct {
	folder.File
	source              *folder.Source // nil for the classes of class_mappings
	includes            []include
	parameters, exports *merge.Tree
	reads               []files.Read
}

// An include is one class that a file lists.
type include struct {
	name     value.Value   // absolute, with its references unresolved
	written  string        // the entry that it came from
	template expr.Template // if the name holds references
}

func (f *file) name() string {
	if f.source == nil {
		return ""
	}
	return f.source.Name
}

func (inv *Inventory) parse(s *folder.Source) *file {
	f := &file{File: *inv.Read(s.Path()), source: s, reads: []files.Read{{Op: files.OpContent, Path: s.Path()}}}
	for _, entry := range f.Classes {
		inv.addInclude(f, entry)
	}
	f.parameters, f.exports = inv.compile(f, f.Parameters), inv.compile(f, f.Exports)
	return f
}

func (inv *Inventory) compile(f *file, section value.Value) *merge.Tree {
	if section.IsNull() {
		return nil
	}
	tree, err := merge.Compile(section, &inv.rules)
	f.Err = errors.Join(f.Err, err)
	return tree
}

func (inv *Inventory) addInclude(f *file, entry value.Value) {
	written := entry.Text()
	if strings.ContainsAny(written, " /") {
		f.Fail(entry, inv.classHint(written, f), "the class name %q holds a space or a slash", schema.Excerpt(written))
		return
	}
	inc := include{name: entry, written: written}
	if strings.HasPrefix(written, ".") {
		inc.name = value.NewString(folder.Absolute(written, f.name())).WithPosOf(entry)
	}
	switch name := inc.name.Text(); {
	case inv.rules.Mentions(name):
		var err *expr.Error
		if inc.template, err = inv.rules.Parse(name); err != nil {
			f.Fail(entry, err.Hint, "%w", err)
			return
		}
	case inv.wildcards && inv.classes.IsPattern(name):
		inv.expand(f, inc)
		return
	}
	f.includes = append(f.includes, inc)
}

func (inv *Inventory) expand(f *file, inc include) {
	pattern := inc.name.Text()
	f.reads = append(f.reads, inv.classes.Sought(pattern)...)
	matches := inv.classes.Match(pattern)
	for _, class := range matches {
		if class != f.source {
			f.includes = append(f.includes, include{name: value.NewString(class.Name).WithPosOf(inc.name), written: inc.written})
		}
	}
	switch {
	case matches != nil:
	case !inv.ignores(pattern):
		f.Err = errors.Join(f.Err, folder.NoMatch(inc.name))
	case inv.warnMissing:
		f.Warnings = append(f.Warnings, diag.Warningf(inc.name.Pos(), "no class matches the pattern %q, which is skipped", pattern))
	}
}

func (inv *Inventory) classHint(name string, including *file) string {
	return inv.classes.ClassHint(name, including.name(), inv.targets, inv.wildcards)
}

// Outline implements model.Backend.
func (inv *Inventory) Outline(source *folder.Source) model.Outline {
	f := inv.parse(source)
	outline := model.Outline{File: &f.File}
	for _, inc := range f.includes {
		link := model.ClassLink{Entry: value.NewString(inc.written).WithPosOf(inc.name)}
		if class := inv.classes.Get(inc.name.Text()); class != nil {
			link.Path = class.Path()
		}
		outline.Links = append(outline.Links, link)
	}
	return outline
}

// Syntax implements model.Backend.
func (inv *Inventory) Syntax() model.Syntax {
	r := &inv.rules
	return model.Syntax{Open: r.RefOpen, Delimiter: r.Delimiter, Close: r.RefClose, KeyMarks: []string{r.OverridePrefix, r.ConstantPrefix}}
}

// Expressions implements model.Backend. Every path starts at the top, wherever the text stands.
func (inv *Inventory) Expressions(text string, _ []string) []model.Expression {
	template, _ := inv.rules.Parse(text) // Outline has the error
	return appendExpressions(nil, template)
}

func appendExpressions(found []model.Expression, template expr.Template) []model.Expression {
	for _, part := range template {
		if ref := part.Reference; ref != nil {
			found = append(appendExpressions(found, ref.Inner), model.Expression{Start: part.Start, End: part.Start + len(ref.Written), Path: ref.Lookup.Path})
		} else if part.Query != nil {
			found = append(found, model.Expression{Start: part.Start, End: part.Start + len(part.Query.Written)})
		}
	}
	return found
}

package folder

import (
	"errors"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A File is a target or class as it is written. A section that is absent or has a fault is empty.
type File struct {
	Document              value.Value
	Classes, Applications []value.Value // strings
	Parameters, Exports   value.Value   // a mapping or null
	Environment           value.Value

	Warnings []*diag.Diagnostic
	Err      error
}

// Read returns the sections of the file at an absolute path.
func (f *Folder) Read(path string) *File {
	file := &File{}
	file.Document, file.Warnings, file.Err = f.ReadYAML(path)
	if document := file.Document; file.Err == nil && !document.IsNull() && document.Kind() != value.Map {
		file.Fail(document, `start it with "classes:" or "parameters:"`, "an inventory file must be a mapping, but this is %s", schema.Describe(document))
	}
	for _, entry := range file.Document.Entries() {
		file.section(entry.Key, entry.Value)
	}
	return file
}

// Fail adds a fault to Err.
func (f *File) Fail(at value.Value, hint, format string, args ...any) {
	f.Err = errors.Join(f.Err, diag.Errorf(at.Pos(), format, args...).WithHint(hint))
}

func (f *File) section(key, v value.Value) {
	switch name := pyfmt.Str(key); name {
	case "classes":
		f.Classes = f.strings(name, v)
	case "applications":
		f.Applications = f.strings(name, v)
	case "parameters":
		f.Parameters = f.mapping(name, v)
	case "exports":
		f.Exports = f.mapping(name, v)
	case "environment":
		f.Environment = v
	default:
		f.Warnings = append(f.Warnings, f.unknownSection(key, v))
	}
}

// ErrMisspeltSection is the cause of a warning about a key that holds what were meant to be the file's classes or parameters.
var ErrMisspeltSection = errors.New("is ignored")

func (f *File) unknownSection(key, v value.Value) *diag.Diagnostic {
	const unknown = "the unknown top-level key %q "
	name := pyfmt.Str(key)
	meant, near := suggest.Nearest(name, []string{"classes", "applications", "parameters", "exports", "environment"})
	if name == "class" {
		meant, near = "classes", true
	}
	warning := diag.Warningf(key.Pos(), unknown+"is ignored", schema.Excerpt(name))
	if !near {
		return warning.WithHint(`if it is a parameter, indent it under "parameters:"`)
	}
	if (meant == "classes" || meant == "parameters") && v.Len() > 0 && f.Document.Get(meant).IsNull() {
		warning = diag.Errorf(key.Pos(), unknown+"%w", schema.Excerpt(name), ErrMisspeltSection)
		warning.Severity = diag.Warning
	}
	return warning.WithHint(suggest.Meant(meant))
}

func (f *File) strings(section string, v value.Value) []value.Value {
	if !v.IsNull() && v.Kind() != value.List {
		f.Fail(v, schema.ListHint(v), "%s must be a list, but is %s", section, schema.Describe(v))
	}
	for _, item := range v.Items() {
		if item.Kind() != value.String {
			f.Fail(item, schema.QuoteHint(item), "an entry of %s must be a string, but is %s", section, schema.Describe(item))
			return nil
		}
	}
	return v.Items()
}

func (f *File) mapping(section string, v value.Value) value.Value {
	if v.Kind() == value.Map || v.IsNull() {
		return v
	}
	f.Fail(v, `write its entries as "name: value", with a space after the colon and no dash`, "%s must be a mapping, but is %s", section, schema.Describe(v))
	return value.Value{}
}

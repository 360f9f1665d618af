// Package codec reads YAML and JSON into values, and writes YAML, JSON and TOML in Kapitan's bytes.
// It is the only package that imports yaml.v3.
package codec

import (
	"fmt"

	"github.com/purser-dev/purser/pkg/diag"
)

// The limits on one document, and on one target after its references are expanded.
const (
	MaxDepth     = 1000
	MaxValues    = 5_000_000
	MaxTextBytes = 256 << 20
)

// ReadOptions says where a text comes from and how to read it.
type ReadOptions struct {
	File    string // the name in positions and messages
	Private bool   // the text is secret: a message holds none of it
	AllText bool   // every scalar but null is the string that was written
	Doubles bool   // every number in JSON is a float, so -0 keeps its sign
	Dialect Dialect
	Warn    func(*diag.Diagnostic) // receives repeated keys and the like; may be nil
}

// A Dialect says whose reading of YAML counts.
type Dialect uint8

const (
	// PyYAML is Kapitan's reading, with its refusals.
	PyYAML Dialect = iota
	// LenientPyYAML has Kapitan's types, and accepts whatever kubectl does.
	LenientPyYAML
	// Kubectl gives values that mean to kubectl what the text did, once they are written with KeepBare.
	Kubectl
	// Untyped is LenientPyYAML in which every plain scalar, an empty one too, is a Bare string. Tags still give types.
	Untyped
)

func (o ReadOptions) warn(d *diag.Diagnostic) {
	if o.Warn != nil {
		d.Private = o.Private
		o.Warn(d)
	}
}

func (o ReadOptions) fail(d *diag.Diagnostic) error {
	d.Private = o.Private
	return d
}

// show returns a piece of the input as a message may hold it.
func (o ReadOptions) show(text string) string {
	if o.Private {
		return "(hidden)"
	}
	return fmt.Sprintf("%.80q", text)
}

// Quoting says which strings get quotes in YAML.
type Quoting uint8

const (
	// Safe also quotes what any common YAML reader would take for another type.
	Safe Quoting = iota
	// Kapitan quotes exactly what Kapitan quotes.
	Kapitan
)

// Dialect returns how to read YAML that is written again with this quoting.
func (q Quoting) Dialect() Dialect {
	if q == Kapitan {
		return LenientPyYAML
	}
	return Kubectl
}

// Multiline is how YAML writes a string that holds a line break.
type Multiline uint8

// The multi-line styles.
const (
	QuotedLines Multiline = iota // PyYAML's default: single quotes where they can hold it
	Literal
	Folded
	DoubleQuotes
)

// ParseMultiline returns the style that -L or multiline_string_style names.
func ParseMultiline(name string) (Multiline, bool) {
	switch name {
	case "literal":
		return Literal, true
	case "folded":
		return Folded, true
	case "double-quotes":
		return DoubleQuotes, true
	}
	return QuotedLines, false
}

// YAMLStyle is a layout. The zero value has two spaces, indented lists and folds after column 80.
type YAMLStyle struct {
	Indent        int  // 2 unless it is 2 to 9
	Width         int  // 80 if zero
	FlatLists     bool // a list's dashes stand in its key's column
	Multiline     Multiline
	NullAsEmpty   bool
	ExplicitStart bool // --- before the first document too
	Quoting       Quoting
	KeepBare      bool // a string of style value.Bare gets no quotes for its type
	Anchors       bool // a Shared container that occurs twice is written &id001, then *id001
}

// JSONStyle is a layout.
type JSONStyle struct {
	Indent    int
	OneLine   bool // with ", " and ": " as separators
	KeepOrder bool // keys are not sorted
	KeepBare  bool // a string of style value.Bare is written as what kubectl reads in it
}

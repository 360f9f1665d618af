// Package model is what the inventory's backends have in common: the interface behind which they stand,
// the limits that they keep, and the messages that both need.
package model

import (
	"context"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Unset is omegaconf's value for "to be set". Under NoCode it also stands for what only code could tell.
const Unset = "???"

// A Backend is one way to merge classes and resolve what is in them. It is safe for concurrent use.
//
// It keeps each class once parsed, which is valid for as long as the files do not change: one run.
// A result carries its warnings even if there is an error, since they often name the cause.
type Backend interface {
	Targets() *folder.Index
	Classes() *folder.Index
	// Warnings returns what opening the inventory found.
	Warnings() []*diag.Diagnostic

	// Load resolves a target. Its parameters have not met the schema of the kapitan settings yet.
	Load(ctx context.Context, target *folder.Source) (Target, error)
	// Explain accounts for the parameter at a dotted path. A fault in another parameter does not stop it.
	Explain(ctx context.Context, target *folder.Source, path string) (Explanation, error)
	// Includes returns a target's class hierarchy, depth first.
	Includes(ctx context.Context, target *folder.Source) ([]Include, []*diag.Diagnostic, error)

	// Outline parses one target or class, and reads no other.
	Outline(source *folder.Source) Outline
	// Expressions finds the expressions in the string at a path of parameters, each inner one before the one around it.
	Expressions(text string, at []string) []Expression
	Syntax() Syntax
}

// Options say how to read an inventory. A backend ignores those that mean nothing to it.
type Options struct {
	ComposeTargetName, ClassWildcards, SkipMissingClasses bool

	LookupEnv func(name string) (string, bool)
	Quoting   codec.Quoting // for YAML that becomes a value
	NoCode    bool          // the repository's code never runs, and a value that needs it is unknown
}

// A Target is a resolved target.
type Target struct {
	Document value.Value
	Warnings []*diag.Diagnostic
	// Reads has a list for each file or lookup that went into it, which targets share.
	Reads     [][]files.Read
	Untracked bool // it ran code whose reads cannot be known
}

// Document returns the mapping that a target is, with more entries at its end.
func Document(parameters value.Value, classes, applications []value.Value, exports value.Value, more ...value.Entry) value.Value {
	return value.NewMap(append([]value.Entry{
		value.Field("parameters", parameters),
		value.Field("classes", value.NewList(classes...)),
		value.Field("applications", value.NewList(applications...)),
		value.Field("exports", exports),
	}, more...)...)
}

// An Include is one entry of a classes list, as the walk of a target met it.
type Include struct {
	Parent  string // the class that lists it; empty for the target
	Class   string
	Written string
	Order   int  // the place of the class in the merge, from 1, if this is the entry that first merges it
	Missing bool // it does not exist, and the inventory allows that
}

// An Outline is one file as it is written. Its Warnings are not bounded.
type Outline struct {
	*folder.File
	Links []ClassLink
}

// A ClassLink leads from an entry of classes to one class. A pattern has one for each match.
type ClassLink struct {
	Entry value.Value
	Path  string // absolute; empty if there is no such class, or if only a target can tell which it is
}

// An Expression is a part of a string that is replaced.
type Expression struct {
	Start, End int      // in bytes
	Path       []string // the parameter that it names, if that is the same in every target
}

// Syntax is how a reference and a key are written.
type Syntax struct {
	Open, Delimiter, Close string   // as in ${a:b}
	KeyMarks               []string // each may stand before a key, to change how it merges
}

// Package value is the immutable, ordered tree that every stage of purser shares.
//
// The zero Value is null. An accessor that does not fit a value's kind returns
// its zero result, so v.Get("a").Get("b").Text() is safe on any tree.
package value

import (
	"math"
	"unique"

	"github.com/purser-dev/purser/pkg/diag"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds are YAML 1.1's.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	Bytes
	Date
	Timestamp
	List
	Map
)

// String returns the word that messages use for the kind.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "integer", "number", "string", "binary value", "date", "timestamp", "list", "mapping"}[k]
}

// Style is how a value stood in YAML, or how it must be written.
type Style uint8

// The styles.
const (
	AnyStyle  Style = iota // the writer chooses
	Bare                   // it was read without quotes
	MustQuote              // the writer must not leave it bare
	Shared                 // a list or mapping that is one object wherever it occurs, which YAML shows by an anchor
)

// A Value is a scalar, a list or a mapping, and the place where it was written.
type Value struct {
	text   string // a string's or date's content; the spelling of another scalar
	bits   uint64 // a boolean, a float, or an integer that fits 64 bits
	node   *node
	file   unique.Handle[string]
	line   int32
	column uint16
	kind   Kind
	style  Style
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// Peek returns the kind and style of v and, if it is a string, its text.
// It is for loops over whole trees: each call of a method copies the value first.
func Peek(v *Value) (kind Kind, style Style, text string) {
	if v.kind == String {
		text = v.text
	}
	return v.kind, v.style, text
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == Null }

// Style returns the style of a scalar.
func (v Value) Style() Style { return v.style }

// WithStyle returns v in another style.
func (v Value) WithStyle(style Style) Value {
	v.style = style
	return v
}

// Pos returns where v was written. It is zero for a computed value.
func (v Value) Pos() diag.Pos {
	if v.file == (unique.Handle[string]{}) {
		return diag.Pos{}
	}
	return diag.Pos{File: v.file.Value(), Line: int(v.line), Column: int(v.column)}
}

// WithPos returns v at another position.
func (v Value) WithPos(pos diag.Pos) Value {
	return v.WithPosIn(Value{file: unique.Make(pos.File)}, pos.Line, pos.Column)
}

// WithPosIn returns v at a line and column of the file of other. It is quicker than WithPos.
func (v Value) WithPosIn(other Value, line, column int) Value {
	v.file, v.line, v.column = other.file, int32(min(line, math.MaxInt32)), uint16(min(column, math.MaxUint16))
	return v
}

// WithPosOf returns v at the position of other.
func (v Value) WithPosOf(other Value) Value {
	v.file, v.line, v.column = other.file, other.line, other.column
	return v
}

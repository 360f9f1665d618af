// Package py holds the values of templates, which behave as Python's do.
//
// An operation that fails panics with an *Error, much as Python raises an
// exception. The renderer recovers it, adds the position and returns it.
package py

import (
	"math/big"
	"unicode/utf8"
)

// A Value is a Python object. Where a Value is optional, nil means that there is none.
type Value interface {
	// Type returns the name of the Python type.
	Type() string
}

// The scalars.
type (
	// None is Python's None.
	None struct{}
	// Bool is a boolean, which also counts as 0 or 1.
	Bool bool
	// Int is an integer that fits 64 bits.
	Int int64
	// Float is a floating-point number.
	Float float64
	// Str is a string of valid UTF-8, indexed by code point.
	Str string
	// Markup is a string that is safe in HTML. It escapes what is added to it.
	Markup string
	// Bytes is a binary string.
	Bytes string

	bigInt struct{ *big.Int } // never fits 64 bits
)

// Type implements Value.
func (None) Type() string { return "None" }

// Type implements Value.
func (Bool) Type() string { return "bool" }

// Type implements Value.
func (Int) Type() string { return "int" }

// Type implements Value.
func (Float) Type() string { return "float" }

// Type implements Value.
func (Str) Type() string { return "str" }

// Type implements Value.
func (Markup) Type() string { return "str" }

// Type implements Value.
func (Bytes) Type() string { return "bytes" }

func (bigInt) Type() string { return "int" }

// An Object has attributes.
type Object interface {
	Value
	// Attr returns nil if there is no such attribute.
	Attr(name string) Value
}

// A Callable can be called.
type Callable interface {
	Value
	Call(Args) Value
}

// A Func is a function written in Go.
type Func struct {
	Name string
	Run  func(Args) Value
}

// Type implements Value.
func (*Func) Type() string { return "function" }

// Call implements Callable.
func (f *Func) Call(a Args) Value {
	a.Callee = f.Name
	return f.Run(a)
}

// Truth is Python's bool(). An absent optional value is false.
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, None:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Str:
		return v != ""
	case timeDelta:
		return v != 0
	}
	n, sized := Length(v)
	return !sized || n > 0
}

// Length is Python's len(), and whether v has one.
func Length(v Value) (int, bool) {
	if s, ok := AsText(v); ok {
		return utf8.RuneCountInString(s), true
	}
	switch v := v.(type) {
	case Bytes:
		return len(v), true
	case *Undefined:
		v.strict()
		return 0, true
	case interface{ Len() int }:
		return v.Len(), true
	}
	return 0, false
}

// Len is Python's len().
func Len(v Value) int {
	n, ok := Length(v)
	if !ok {
		err := WrongType(v, "a value with a length")
		if _, ok := v.(*Iterator); ok {
			err.Hint = "add | list before it"
		}
		panic(err)
	}
	return n
}

// AsText returns the content of a Str or Markup.
func AsText(v Value) (string, bool) {
	switch v := v.(type) {
	case Str:
		return string(v), true
	case Markup:
		return string(v), true
	}
	return "", false
}

// Text returns the content of a value that must be a string.
func Text(v Value) string {
	s, ok := AsText(v)
	if !ok {
		panic(WrongType(v, "a string"))
	}
	return s
}

// NewStr returns a string that may have grown beyond the limit.
func NewStr(s string) Str {
	CheckText(len(s))
	return Str(s)
}

// Like returns s as Markup if model is, and otherwise as Str.
func Like(model Value, s string) Value {
	if IsMarkup(model) {
		return Markup(NewStr(s))
	}
	return NewStr(s)
}

// IsMarkup reports whether v is Markup.
func IsMarkup(v Value) bool {
	_, ok := v.(Markup)
	return ok
}

// Escape makes v safe in HTML, unless it is already.
func Escape(v Value) Markup {
	s := String(v)
	if _, safe := v.(interface{ HTML() }); safe || IsMarkup(v) {
		return Markup(s)
	}
	for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		s = Replace(s, pair[0], pair[1], -1)
	}
	return Markup(s)
}

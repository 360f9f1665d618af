package py

import (
	"fmt"

	"github.com/purser-dev/purser/pkg/diag"
)

// An Error is a failed operation.
type Error struct {
	Err  error
	Hint string
	Pos  diag.Pos // where the cause lies, if that is not the operation itself
}

// Errorf returns an error to panic with.
func Errorf(format string, args ...any) *Error { return &Error{Err: fmt.Errorf(format, args...)} }

// WithHint sets the hint and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// Check raises err, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(&Error{Err: err})
	}
}

// Must returns v, or raises err.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Undefined stands for a variable, key or item that does not exist. Nearly every use of it is an error.
type Undefined struct {
	Pos     diag.Pos
	Explain func() *Error
	Lenient bool // it is empty and false: the result of an if without an else
}

// Type implements Value.
func (*Undefined) Type() string { return "undefined" }

// Absent returns an undefined value with a fixed explanation.
func Absent(format string, args ...any) *Undefined {
	return &Undefined{Explain: func() *Error { return Errorf(format, args...) }}
}

// IsUndefined reports whether v is undefined.
func IsUndefined(v Value) bool {
	_, ok := v.(*Undefined)
	return ok
}

// Defined raises the error of the first undefined value, if there is one.
func Defined(values ...Value) {
	for _, v := range values {
		if u, ok := v.(*Undefined); ok {
			err := u.Explain()
			err.Pos = u.Pos
			panic(err)
		}
	}
}

// strict is Defined for the uses that a lenient value allows.
func (u *Undefined) strict() {
	if !u.Lenient {
		Defined(u)
	}
}

// WrongType returns the error for a value that is not what was wanted.
func WrongType(v Value, wanted string) *Error {
	Defined(v)
	err := Errorf("expected %s, found %s", wanted, v.Type())
	if f, ok := v.(*Func); ok {
		err.Hint = fmt.Sprintf("call it, as in %s(); for a key of that name, write ['%[1]s']", f.Name)
	}
	return err
}

// Package diag holds errors, warnings and notes as data: where, what and how to fix it.
package diag

import (
	"errors"
	"fmt"
	"strconv"
)

// Pos is a place in a file. Lines and columns count from 1; zero means unknown.
type Pos struct {
	File         string
	Line, Column int
}

// String returns FILE:LINE:COLUMN, as far as they are known.
func (p Pos) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return text
}

// Severity says whether a Diagnostic fails the run.
type Severity uint8

// Only an Error fails the run.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string {
	return [...]string{"error", "warning", "note"}[s]
}

// A Diagnostic is one message for the user. Targets share them, so change a copy, never the original.
type Diagnostic struct {
	Severity Severity
	Pos      Pos
	End      Pos      // just past what Pos starts; if it is zero, Range finds it
	Message  string   // what is wrong, on one line
	Detail   string   // further lines: a trace, a cycle or another program's output
	Hint     string   // how to fix it
	Targets  []string // the targets that met it
	Private  bool     // the file at Pos holds secrets, so its text must not be shown
	Urgent   bool     // it is no error, but says that output is lost, so even a quiet run shows it

	cause   error
	subject string
}

// Errorf returns an error at pos. It wraps the operand of %w, as fmt.Errorf does.
func Errorf(pos Pos, format string, args ...any) *Diagnostic {
	err := fmt.Errorf(format, args...)
	return &Diagnostic{Pos: pos, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Newf is Errorf for a fault that has no place in a file.
func Newf(format string, args ...any) *Diagnostic { return Errorf(Pos{}, format, args...) }

// Warningf returns a warning at pos.
func Warningf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Notef returns a note at pos.
func Notef(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Note, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of d with that hint.
func (d *Diagnostic) WithHint(hint string) *Diagnostic {
	changed := *d
	changed.Hint = hint
	return &changed
}

// WithDetail returns a copy of d with that detail.
func (d *Diagnostic) WithDetail(detail string) *Diagnostic {
	changed := *d
	changed.Detail = detail
	return &changed
}

// About returns a copy of d with that subject.
func (d *Diagnostic) About(subject string) *Diagnostic {
	changed := *d
	changed.subject = subject
	return &changed
}

// Subject returns the text at fault, if that is known: an expression, a refused value, or a name that was not found.
// It is for code to act on. It is never printed, and a secret in it is not hidden.
func (d *Diagnostic) Subject() string { return d.subject }

// Error returns the position and the message.
func (d *Diagnostic) Error() string {
	if d.Pos.File == "" {
		return d.Message
	}
	return d.Pos.String() + ": " + d.Message
}

// Unwrap returns the error that Errorf wrapped, if any.
func (d *Diagnostic) Unwrap() error { return d.cause }

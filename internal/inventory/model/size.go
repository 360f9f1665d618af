package model

import (
	"fmt"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// MaxChain bounds how many keys and nested references may wait for each other, and with it the Go stack.
	MaxChain = 50_000
	// MaxErrors ends the search for further faults in one file or target.
	MaxErrors = 1000
	// MaxSuggestions is how many messages of a target get the nearest name, since looking for it reads every key.
	MaxSuggestions = 25
)

// Size is what a value amounts to with everything that it shares written out.
type Size struct {
	Values, Text, Depth int
}

// Add counts other as standing beside s.
func (s *Size) Add(other Size) {
	s.Values += other.Values
	s.Text += other.Text
	s.Depth = max(s.Depth, other.Depth)
}

// Nest counts member as standing inside s.
func (s *Size) Nest(member Size) {
	member.Depth++
	s.Add(member)
}

// Measure stops counting once v is past the limit.
func Measure(v *value.Value) Size {
	switch v.Kind() {
	case value.Int:
		if _, small := v.Int(); !small {
			return Size{Values: 1, Text: len(v.Spelling())} // up to thousands of digits
		}
		return Size{Values: 1}
	case value.List, value.Map:
	default:
		return Size{Values: 1, Text: len(v.Text())}
	}
	s := Size{Values: 1, Depth: 1}
	items, entries := v.Items(), v.Entries()
	for i := 0; i < len(items) && s.Values <= codec.MaxValues; i++ {
		s.Nest(Measure(&items[i]))
	}
	for i := 0; i < len(entries) && s.Values <= codec.MaxValues; i++ {
		s.Text += len(entries[i].Key.Text())
		s.Nest(Measure(&entries[i].Value))
	}
	return s
}

// A Limit is one of the bounds on a target.
type Limit uint8

// The limits.
const (
	WithinLimits Limit = iota
	TooManyValues
	TooMuchText
	TooDeep
	TooLong
)

// Exceeds returns the first limit that s is past.
func (s Size) Exceeds() Limit {
	switch {
	case s.Values > codec.MaxValues:
		return TooManyValues
	case s.Text > codec.MaxTextBytes:
		return TooMuchText
	case s.Depth > codec.MaxDepth:
		return TooDeep
	}
	return WithinLimits
}

// Refusal is the error for the key with that name, which takes its target past the limit.
func (l Limit) Refusal(pos diag.Pos, name string) *diag.Diagnostic {
	var what string
	hint := "look for aliases or references that repeat one another"
	switch l {
	case TooManyValues:
		what = fmt.Sprintf("expands the target past the limit of %d million values", codec.MaxValues/1_000_000)
	case TooMuchText:
		what = fmt.Sprintf("expands the target past the limit of %d MiB of text", codec.MaxTextBytes>>20)
	case TooDeep:
		what = fmt.Sprintf("nests past the limit of %d levels", codec.MaxDepth)
		hint = "look for a list or mapping that refers to itself"
	default:
		what = fmt.Sprintf("needs a chain of references past the limit of %d", MaxChain)
		hint = "refer to the end of the chain directly"
	}
	return diag.Errorf(pos, "%s %s", name, what).WithHint(hint)
}

package config

import "strconv"

// Kind is what a flag takes.
type Kind uint8

// The kinds.
const (
	SwitchKind       Kind = iota
	TextKind              // one value
	OptionalTextKind      // one value, or none, which reads as ""
	NumberKind
	ListKind         // one value or more
	OptionalListKind // any number of values
)

// IsList reports whether a flag of this kind takes several values.
func (k Kind) IsList() bool { return k == ListKind || k == OptionalListKind }

// A Destination is the variable that a flag sets. It is a flag.Value.
type Destination struct {
	Kind  Kind
	taken bool // the variable was not zero when it was bound
	set   func(text string)
}

// Set takes one value that Flag.Check has passed; a switch takes true or false.
func (d Destination) Set(text string) error {
	d.set(text)
	return nil
}

// String is empty, since the help shows a flag's Preset.
func (d Destination) String() string { return "" }

func bind[T comparable](kind Kind, into *T, parse func(string) T) Destination {
	var zero T
	return Destination{kind, *into != zero, func(text string) { *into = parse(text) }}
}

// Switch is true when the flag is on.
func Switch(into *bool) Destination { return is(into, SwitchKind, "true") }

// not is true when the flag is off.
func not(into *bool) Destination { return is(into, SwitchKind, "false") }

// is makes a variable true when the flag has that value.
func is(into *bool, kind Kind, want string) Destination {
	return bind(kind, into, func(text string) bool { return text == want })
}

// Text takes one value.
func Text[T ~string](into *T) Destination {
	return bind(TextKind, into, func(text string) T { return T(text) })
}

// OptionalText takes one value or none.
func OptionalText(into *string) Destination {
	return bind(OptionalTextKind, into, func(text string) string { return text })
}

// Number takes a whole number.
func Number(into *int) Destination { return bind(NumberKind, into, checkedNumber) }

func checkedNumber(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// List takes one value or more.
func List(into *[]string) Destination {
	return Destination{ListKind, *into != nil, func(text string) { *into = append(*into, text) }}
}

// OptionalList takes any number of values.
func OptionalList(into *[]string) Destination {
	d := List(into)
	d.Kind = OptionalListKind
	return d
}

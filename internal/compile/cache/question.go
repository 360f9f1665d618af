package cache

import "strings"

// A Question is a thing, other than a file, that a step can depend on.
type Question struct {
	Kind Kind
	Name string
	Path string // its parts as Join gives them
}

// Kind says what a Question's Name and Path are.
type Kind uint8

// The kinds of Question. For the first two, an empty Name is the step's own target.
const (
	Document  Kind = iota // a target's
	Positions             // where each value of the document is written, which warnings quote
	Documents             // those of all targets
	Names                 // whether a target exists, or without a Name, which ones do
	Selected              // whether a target is, or without a Name, which ones are
	Topics                // all of them
	EnvRef                // the variables of an env ref
	Variable              // one of the process, or all that start alike
	Program               // the file that Name leads to, and the version that it prints for the arguments in Path
	Installed             // the size and time of each file in Path
)

// IsOwn reports whether the question is about the document of the step's own target.
func (q Question) IsOwn() bool { return q.Kind <= Positions && q.Name == "" }

// Join returns the Path with those parts.
func Join(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return "\x00" + strings.Join(parts, "\x00")
}

// Parts returns what Join was given.
func (q Question) Parts() []string { return strings.Split(q.Path, "\x00")[1:] }

func (q Question) String() string {
	if q.IsOwn() {
		return "its inventory"
	}
	return [...]string{
		Document:  "the inventory of " + q.Name,
		Documents: "the inventory of another target",
		Names:     "the list of targets",
		Selected:  "the selection",
		Topics:    "a topic",
		EnvRef:    "the variable of env:" + q.Name,
		Variable:  "the variable " + q.Name,
		Program:   "the program " + q.Name,
		Installed: "an installed package",
	}[q.Kind]
}

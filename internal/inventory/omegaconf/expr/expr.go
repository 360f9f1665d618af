// Package expr parses the strings of an omegaconf inventory: ${paths}, ${resolver:calls} and their escapes.
package expr

import (
	"regexp"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// Open starts an interpolation. A string without it is no expression, and its backslashes are plain.
const Open = "${"

// Kind is the type of a Node.
type Kind uint8

// The kinds.
const (
	Literal   Kind = iota
	Text           // its Parts, printed and joined
	Reference      // ${path}
	Call           // ${name:Args}
	List           // [Args]
	Map            // {Keys: Args}
)

// A Node is a parsed expression, or a part of one. It must not be changed.
type Node struct {
	Kind  Kind
	Value value.Value // of a literal
	Path  Path        // of a reference
	Name  string      // of a call
	// Parts are the pieces of a text. A reference or call has them if its path or name holds an interpolation.
	Parts []*Node
	Keys  []value.Value
	Args  []*Node

	Written string // a reference or call, as it stands in its string
	Start   int    // and where, in bytes
}

// A Path names a value.
type Path struct {
	Dots int // leading ones: none starts at the root, one at the value's container, and each further one a level up
	Keys []string
}

var laterKey = regexp.MustCompile(`\.([^.[]*)|\[(.*?)\]`)

// ParsePath splits text such as ..a.b[c.d]. Like OmegaConf, it refuses nothing.
func ParsePath(text string) Path {
	rest := strings.TrimLeft(text, ".")
	path := Path{Dots: len(text) - len(rest)}
	if rest == "" {
		return path
	}
	head, _, bracketed := strings.Cut(rest, "[")
	if head != "" {
		path.Keys = strings.Split(head, ".")
	}
	if !bracketed {
		return path
	}
	for _, match := range laterKey.FindAllStringSubmatch(rest[len(head):], -1) {
		path.Keys = append(path.Keys, match[1]+match[2])
	}
	return path
}

// Walk visits the references and calls in n, each inner one before the one around it.
func (n *Node) Walk(visit func(*Node)) {
	for _, part := range n.Parts {
		part.Walk(visit)
	}
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
	if n.Kind == Reference || n.Kind == Call {
		visit(n)
	}
}

// An Error is a malformed expression.
type Error struct {
	Written string // the innermost interpolation, up to the fault
	Problem string
	Hint    string
}

func (e *Error) Error() string { return e.Problem }

package expr

import (
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// DefaultMark separates a reference's path from its default.
const DefaultMark = "::"

// A Reference is one ${...}.
type Reference struct {
	Written string
	Lookup  Lookup   // what it asks for, if it holds no other reference
	Inner   Template // or else its content, which is printed and given to ParseLookup
}

// A Lookup is a path and perhaps a default.
type Lookup struct {
	Path    []string
	Default func() (value.Value, error) // nil if there is none
}

func (s *Syntax) newReference(written string, parts Template) *Reference {
	if len(parts) == 1 && parts[0].IsText() {
		return &Reference{Written: written, Lookup: s.ParseLookup(parts[0].Text)}
	}
	return &Reference{Written: written, Inner: parts}
}

// ParseLookup reads the content of a reference whose inner references are already printed.
func (s *Syntax) ParseLookup(text string) Lookup {
	path, fallback, defaulted := strings.Cut(text, DefaultMark)
	lookup := Lookup{Path: s.SplitPath(path)}
	if defaulted {
		lookup.Default = sync.OnceValues(func() (value.Value, error) {
			return codec.ReadYAML([]byte(fallback), codec.ReadOptions{})
		})
	}
	return lookup
}

// SplitPath splits at each delimiter that no backslash precedes. The backslash stays in the key.
func (s *Syntax) SplitPath(text string) []string {
	pieces := strings.Split(text, s.Delimiter)
	if !strings.Contains(text, `\`+s.Delimiter) {
		return pieces
	}
	var path []string
	start, end := 0, 0
	for i, piece := range pieces {
		end += len(piece)
		if i == len(pieces)-1 || !strings.HasSuffix(piece, `\`) {
			path = append(path, text[start:end])
			start = end + len(s.Delimiter)
		}
		end += len(s.Delimiter)
	}
	return path
}

// Spell returns the reference to path.
func (s *Syntax) Spell(path ...string) string {
	return s.RefOpen + strings.Join(path, s.Delimiter) + s.RefClose
}

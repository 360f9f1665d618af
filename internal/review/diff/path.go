package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A step leads to a member of a mapping or a list.
type step struct {
	key   string // or the name of an item
	index int    // of an item, on the new side unless it was removed; -1 for a key
	moved int    // how much lower it was on the old side
}

func keyStep(key string) step { return step{key: key, index: -1} }

type path []step

func isPlainKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
}

func (p path) String() string {
	var b strings.Builder
	for _, s := range p {
		switch {
		case s.index >= 0 && s.key == "":
			fmt.Fprintf(&b, "[%d]", s.index)
		case s.index >= 0:
			fmt.Fprintf(&b, "[%s]", s.key)
		case isPlainKey(s.key):
			b.WriteString("." + s.key)
		default:
			fmt.Fprintf(&b, "[%q]", s.key)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// join names items by their indexes.
func (p path) join(separator string) string {
	parts := make([]string, len(p))
	for i, s := range p {
		if parts[i] = s.key; s.index >= 0 {
			parts[i] = strconv.Itoa(s.index)
		}
	}
	return strings.Join(parts, separator)
}

// before returns the path on the old side.
func (p path) before() path {
	old := slices.Clone(p)
	for i := range old {
		old[i].index -= old[i].moved
	}
	return old
}

func textOf(scalar value.Value) string {
	if scalar.Kind() == value.Bool {
		return strconv.FormatBool(scalar.Bool())
	}
	return pyfmt.Str(scalar)
}

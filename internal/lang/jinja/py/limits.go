package py

import "strings"

// The limits on one value.
const (
	MaxText    = 64 << 20  // bytes of a string
	MaxItems   = 5_000_000 // items of a list or dict, and values in a tree that is walked whole
	MaxDepth   = 1000      // levels of a tree that is walked whole
	MaxIntBits = 1 << 16
)

// CheckText refuses a string of n bytes if that is over the limit.
func CheckText(n int) {
	if n > MaxText {
		panic(Errorf("the text is longer than the limit of %d MiB", MaxText>>20))
	}
}

// CheckItems refuses n items if that is over the limit.
func CheckItems(n int) {
	if n > MaxItems {
		panic(Errorf("the value has more than the limit of %d items", MaxItems))
	}
}

// A Builder is a strings.Builder that keeps to MaxText.
type Builder struct{ text strings.Builder }

// Add appends strings.
func (b *Builder) Add(parts ...string) {
	for _, part := range parts {
		CheckText(b.text.Len() + len(part))
		b.text.WriteString(part)
	}
}

func (b *Builder) String() string { return b.text.String() }

// A Walk bounds one pass over a tree, which may contain itself or share its parts many times over.
type Walk struct{ depth, visited int }

// Enter starts on a container of n items.
func (w *Walk) Enter(n int) {
	if w.depth++; w.depth > MaxDepth {
		panic(Errorf("the value contains itself, or nests more than %d levels deep", MaxDepth))
	}
	w.visited += n
	CheckItems(w.visited)
}

// Leave ends what Enter started.
func (w *Walk) Leave() { w.depth-- }

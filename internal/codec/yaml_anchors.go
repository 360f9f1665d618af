package codec

import (
	"fmt"

	"github.com/purser-dev/purser/pkg/value"
)

// Shared marks a list or mapping as one object, in Python's sense, wherever the result occurs.
// Immutable trees share containers freely, so only marked ones count for YAMLStyle.Anchors.
func Shared(container value.Value) value.Value {
	if container.Kind() < value.List {
		return container
	}
	return container.WithStyle(value.Shared)
}

// IsShared reports whether v comes from Shared.
func IsShared(v value.Value) bool { return v.Style() == value.Shared }

// An anchorTable has the Shared containers of one document.
type anchorTable map[value.Value]*anchorState

type anchorState struct {
	number  int // 0 if the container occurs once
	written bool
}

// findAnchors numbers containers as PyYAML does: in the order of their second occurrence.
func findAnchors(document value.Value) anchorTable {
	table, count := anchorTable{}, 0
	var visit func(value.Value)
	visit = func(v value.Value) {
		if IsShared(v) {
			if state := table[v]; state != nil {
				if state.number == 0 {
					count++
					state.number = count
				}
				return
			}
			table[v] = &anchorState{}
		}
		for _, item := range v.Items() {
			visit(item)
		}
		for _, entry := range sortedEntries(v) {
			visit(entry.Value)
		}
	}
	visit(document)
	return table
}

type referenceKind uint8

const (
	noReference referenceKind = iota
	anchor
	alias
)

// reference writes the anchor that goes before v, or the alias that stands for it.
func (w *yamlWriter) reference(v value.Value) referenceKind {
	state := w.anchors[v]
	if state == nil || state.number == 0 {
		return noReference
	}
	w.openEnded = false
	if state.written {
		w.out = fmt.Appendf(w.out, " *id%03d", state.number)
		return alias
	}
	state.written = true
	w.out = fmt.Appendf(w.out, " &id%03d", state.number)
	return anchor
}

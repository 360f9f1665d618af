package lsp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

var errNotMerged = errors.New("this line has no part in the final value")

// A subject is a parameter to look up in targets.
type subject struct {
	path string // with dots
	// An item's index, and where some expressions lead, depend on the target. Then the subject is
	// what is written at this place below path or, if there is an expression, where that leads from there.
	written    diag.Pos
	expression string
}

// subjectOf returns the parameter that n sets, or that e in it names. e may be nil.
func subjectOf(n *source.Node, e *source.Expression) (sub subject, ok bool) {
	section, path := n.Path()
	stable := n // the nearest that has the same path in every target
	for above := n; above != nil; above = above.Parent {
		if above.IsItem {
			stable = above.Parent
		}
	}
	_, outside := stable.Path()
	if e != nil && e.Path != nil && (stable == n || !hasPrefix(e.Path, outside)) {
		return subject{path: strings.Join(e.Path, ".")}, true
	}
	sub.path = strings.Join(outside, ".")
	if e != nil {
		sub.expression = e.Written
	}
	if e != nil || stable != n {
		sub.written = n.Value.Pos()
	}
	return sub, section == source.Parameters && len(path) > 0 && sub.path != ""
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (sub subject) in(ctx context.Context, inv *loader.Inventory, target string) (inventory.Parameter, error) {
	explanation, err := inv.Explain(ctx, target, sub.path)
	if err != nil || len(explanation.Parameters) == 0 {
		return inventory.Parameter{}, errors.Join(err, errNotMerged)
	}
	if sub.isFixed() {
		return explanation.Parameters[0], nil
	}
	for _, parameter := range explanation.Parameters {
		for _, layer := range parameter.Layers {
			if layer.Written.Pos() != sub.written {
				continue
			}
			if i := slices.IndexFunc(layer.References, func(r inventory.Reference) bool { return r.Written == sub.expression }); i >= 0 && sub.expression != "" {
				return subject{path: layer.References[i].Path}.in(ctx, inv, target)
			}
			return parameter, nil // also for a resolver's call, whose own result is not kept
		}
	}
	return inventory.Parameter{}, errNotMerged
}

func isInForce(layer inventory.Layer) bool {
	return layer.Effect == inventory.Used || layer.Effect == inventory.Merged
}

// isFixed reports whether the subject has the same path in every target.
func (sub subject) isFixed() bool { return sub.written == diag.Pos{} }

package loader

import (
	"context"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// Public returns what programs that use the library get of the inventory.
func (inv *Inventory) Public() inventory.Inventory { return public{inv} }

type public struct{ *Inventory }

func (t *Target) public() *inventory.Target {
	return &inventory.Target{Name: t.Name, Document: t.Document, Warnings: t.Warnings}
}

func (p public) Load(ctx context.Context, name string) (*inventory.Target, error) {
	target, err := p.Inventory.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	return target.public(), nil
}

func (p public) LoadEach(ctx context.Context, names []string, visit func(int, *inventory.Target)) ([]*diag.Diagnostic, error) {
	return p.Inventory.LoadEach(ctx, names, func(i int, target *Target) { visit(i, target.public()) })
}

func (p public) Topics(ctx context.Context) (value.Value, []*diag.Diagnostic, error) {
	names := p.Names()
	targets := make([]*Target, len(names))
	warnings, err := p.Inventory.LoadEach(ctx, names, func(i int, target *Target) { targets[i] = target })
	if err != nil {
		return value.Value{}, warnings, err
	}
	return Topics(targets), warnings, nil
}

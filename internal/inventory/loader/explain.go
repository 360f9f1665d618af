package loader

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// Explain merges a target again, to say how the parameter at a dotted path got its value.
// A fault in another parameter does not stop it.
func (inv *Inventory) Explain(ctx context.Context, target, path string) (*inventory.Explanation, error) {
	source, err := inv.source(target)
	if err != nil {
		return nil, err
	}
	found, err := inv.backend.Explain(ctx, source, path)
	if err == nil && found.Absent != nil && respell(path) != path {
		path = respell(path)
		found, err = inv.backend.Explain(ctx, source, path)
	}
	if err != nil {
		return nil, inv.failure(target, err, found.Warnings)
	}
	explanation := &inventory.Explanation{Truncated: found.Truncated, Warnings: inv.about(target, found.Warnings)}
	for _, account := range found.Accounts {
		explanation.Parameters = append(explanation.Parameters, parameter(account))
	}
	switch completed, ok := inv.setting(ctx, source, path); {
	case ok && found.Absent != nil:
		explanation.Parameters = []inventory.Parameter{{Path: path, Value: completed}}
	case ok:
		explanation.Parameters[0].Value = completed
	case found.Absent != nil:
		return nil, inv.failure(target, found.Absent, found.Warnings)
	}
	return explanation, nil
}

// respell accepts a path as a reference, inventory -p or Jsonnet would write it.
func respell(path string) string {
	path = strings.TrimSuffix(strings.TrimPrefix(path, "${"), "}")
	return strings.TrimPrefix(strings.NewReplacer(":", ".", "[", ".", "]", "").Replace(path), "parameters.")
}

// setting returns what is at path once the kapitan settings have their defaults, if path leads into those.
func (inv *Inventory) setting(ctx context.Context, target *folder.Source, path string) (value.Value, bool) {
	parts := strings.Split(path, ".")
	if parts[0] != "kapitan" {
		return value.Value{}, false
	}
	written, err := inv.backend.Explain(ctx, target, "kapitan")
	if err != nil {
		return value.Value{}, false
	}
	parameters := value.NewMap()
	if written.Accounts != nil {
		parameters = parameters.With("kapitan", written.Accounts[0].Value)
	}
	parameters, err = inv.schema.Complete(parameters)
	found, ok := model.Follow(parameters, parts)
	return found, ok && err == nil
}

func parameter(account model.Account) inventory.Parameter {
	p := inventory.Parameter{Path: strings.Join(account.Path, "."), Value: account.Value}
	for _, l := range account.Layers {
		layer := inventory.Layer{Pos: l.Pos, Written: l.Written, Mark: l.Mark, Effect: inventory.Effect(l.Effect), By: l.By}
		for _, ref := range l.References {
			layer.References = append(layer.References, inventory.Reference{Written: ref.Written, Path: strings.Join(ref.Path, "."), Found: ref.Found, Defaulted: ref.Defaulted})
		}
		p.Layers = append(p.Layers, layer)
	}
	return p
}

// Includes returns a target's class hierarchy, depth first.
func (inv *Inventory) Includes(ctx context.Context, target string) ([]inventory.Include, error) {
	source, err := inv.source(target)
	if err != nil {
		return nil, err
	}
	found, warnings, err := inv.backend.Includes(ctx, source)
	if err != nil {
		return nil, inv.failure(target, err, warnings)
	}
	includes := make([]inventory.Include, len(found))
	for i, include := range found {
		includes[i] = inventory.Include(include)
	}
	return includes, nil
}

package diff

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// compareParameters finds what can be a cause, or under --parameters what is shown.
func (c *comparison) compareParameters(ctx context.Context, p *pair) error {
	now, err := c.now.load(ctx, p.name)
	if err != nil || p.broken != nil {
		return err
	}
	old, err := c.old.load(ctx, p.oldName)
	if err != nil {
		return c.oldFails(p, err)
	}
	p.causes = causes{old: c.old, now: c.now, oldName: p.oldName, name: p.name, secrets: map[string]bool{}}
	p.sameDocument = host.DigestOf(old.Document) == host.DigestOf(now.Document)
	if p.name == "" || p.oldName == "" {
		return nil
	}
	p.dependencies = [2][]settings.Dependency{old.Settings.Dependencies, now.Settings.Dependencies}
	before, after := old.Document.Get("parameters"), now.Document.Get("parameters")
	censor := censor{c.old, c.now, p.causes.secrets}
	censor.learn(before, exposure{})
	censor.learn(after, exposure{})
	changes := c.compareTrees(ctx, before, after)
	// A class can count by its name alone.
	p.causes.alone = host.DigestOf(old.Document.With("parameters", value.Value{})) == host.DigestOf(now.Document.With("parameters", value.Value{}))
	p.causes.setChanges(changes)
	if !c.parameters {
		return nil
	}
	for _, found := range slices.DeleteFunc(slices.Clone(changes), isOwnName) {
		d := censor.difference(found)
		if !found.noteOnly {
			d.Causes = placed(p.causes.origins(ctx, found))
		}
		p.differences = append(p.differences, d)
	}
	return nil
}

// isOwnName is true of what the inventory tells each target about itself.
func isOwnName(c change) bool {
	return len(c.path) > 0 && (c.path[0].key == "_reclass_" || c.path[0].key == "_kapitan_") && c.kind != compile.Reencrypted
}

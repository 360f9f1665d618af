package diff

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

func (c *causes) allOrigins(ctx context.Context, parameters []change) (all []compile.Cause) {
	for _, parameter := range parameters {
		all = withCauses(all, c.origins(ctx, parameter))
	}
	return all
}

// placed leaves out what no file sets, such as a target's name.
func placed(all []compile.Cause) []compile.Cause {
	return slices.DeleteFunc(slices.Clone(all), func(c compile.Cause) bool { return c.Line == 0 })
}

// origins follows a parameter's references to the lines that are written differently on the two sides.
func (c *causes) origins(ctx context.Context, parameter change) []compile.Cause {
	key := string(parameter.kind) + parameter.path.join(separator)
	if c.known[key] == nil {
		c.known[key] = c.findOrigins(ctx, parameter)
	}
	return c.known[key]
}

func (c *causes) findOrigins(ctx context.Context, parameter change) (origins []compile.Cause) {
	name, dotted := c.now.named(parameter.path.String()), parameter.path.join(".")
	cause := func(name string, pos diag.Pos) compile.Cause {
		return compile.Cause{Parameter: name, File: c.old.local(pos.File), Line: pos.Line, Removed: parameter.kind == compile.Removed}
	}
	switch {
	case parameter.noteOnly:
		return []compile.Cause{{Parameter: name}}
	case parameter.kind == compile.Removed:
		return []compile.Cause{cause(name, parameter.old.Pos())}
	}
	own := cause(name, parameter.now.Pos())
	before := map[string]value.Value{}
	for i, p := range c.old.explain(ctx, c.oldName, parameter.path.before().join(".")) {
		if i == 0 {
			p.Path = dotted
		}
		before[p.Path] = deciding(p).Written
	}
	for i, p := range c.now.explain(ctx, c.name, dotted) {
		layer := deciding(p)
		old, existed := before[p.Path]
		differs := existed && layer.Written.Kind() < value.List && host.DigestOf(old) != host.DigestOf(layer.Written)
		switch {
		case layer.Pos.Line == 0:
		case i == 0 && (differs || parameter.kind == compile.Added):
			origins = append(origins, cause(name, layer.Pos))
		case differs && parameter.kind != compile.Added:
			origins = withCauses(origins, []compile.Cause{cause(p.Path, layer.Pos)})
		}
	}
	if origins == nil {
		return []compile.Cause{own}
	}
	return origins
}

// explain returns a parameter and those that it refers to, or nothing if its path cannot be written with dots.
func (s *side) explain(ctx context.Context, target, dotted string) []inventory.Parameter {
	explanation, err := s.inventory.Explain(ctx, target, dotted)
	if err != nil {
		return nil
	}
	return explanation.Parameters
}

func deciding(p inventory.Parameter) inventory.Layer {
	for _, layer := range slices.Backward(p.Layers) {
		if layer.Effect == inventory.Used || layer.Effect == inventory.Merged {
			return layer
		}
	}
	return inventory.Layer{}
}

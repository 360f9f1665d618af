package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/cli/present"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

type graphFlags struct {
	commonFlags
	target, format string
	targetGiven    bool
}

func graphCommand() command {
	c := &graphFlags{}
	return command{
		name:     "graph",
		summary:  "draw the class hierarchy",
		sections: []string{"compile"},
		examples: []string{"purser graph -t prod", "purser graph --format dot | dot -Tsvg -o classes.svg"},
		flags: slices.Concat(
			[]config.Flag{
				{Name: "target-name", Short: "t", Into: config.Text(&c.target), Given: &c.targetGiven, Meta: "NAME", LineOnly: true, Usage: "only this target, with its classes numbered in merge order"},
				{Name: "format", Into: config.Text(&c.format), Preset: config.Preset("mermaid"), Choices: []string{"mermaid", "dot"}, Usage: "the diagram's language"},
			},
			c.inventoryFlags(),
		),
		project: &c.project,
		run:     c.run,
	}
}

func (c *graphFlags) run(ctx context.Context, in *invocation) error {
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	names := inv.Names()
	if c.targetGiven {
		names = []string{c.target}
	}
	includes, errs := make([][]inventory.Include, len(names)), make([]error, len(names))
	for i, name := range names {
		includes[i], errs[i] = inv.Includes(ctx, name)
	}
	if err := cmp.Or(context.Cause(ctx), errors.Join(errs...)); err != nil {
		return err
	}
	graph := present.NewGraph(names, includes)
	draw := graph.Mermaid
	if c.format == "dot" {
		draw = graph.Dot
	} else if graph.Edges() > present.MermaidEdges {
		in.report(diag.Warningf(diag.Pos{}, "the graph has %d arrows, and Mermaid draws at most %d by default", graph.Edges(), present.MermaidEdges).
			WithHint("draw one target with -t, or use --format dot"))
	}
	_, err = in.Out.Write(draw())
	return err
}

package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/present"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

func graphCommand() command {
	return command{
		name:     "graph",
		summary:  "draw the class hierarchy",
		sections: []string{"compile"},
		examples: []string{"purser graph -t prod", "purser graph --format dot | dot -Tsvg -o classes.svg"},
		flags: slices.Concat(
			[]flag{
				{name: "target-name", short: "t", kind: textFlag, meta: "NAME", lineOnly: true, usage: "only this target, with its classes numbered in merge order"},
				{name: "format", kind: textFlag, preset: preset("mermaid"), choices: []string{"mermaid", "dot"}, usage: "the diagram's language"},
			},
			inventoryFlags(),
		),
		run: runGraph,
	}
}

func runGraph(ctx context.Context, in *invocation) error {
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	names := inv.Names()
	if in.given("target-name") {
		names = []string{in.String("target-name")}
	}
	includes, err := eachTarget(ctx, in, inv, names, func(name string) ([]inventory.Include, []*diag.Diagnostic, error) {
		includes, err := inv.Includes(name)
		return includes, nil, err
	})
	if err != nil {
		return err
	}
	graph := present.NewGraph(names, includes)
	draw := graph.Mermaid
	if in.String("format") == "dot" {
		draw = graph.Dot
	} else if graph.Edges() > present.MermaidEdges {
		in.report(diag.Warningf(diag.Pos{}, "the graph has %d arrows, and Mermaid draws at most %d by default", graph.Edges(), present.MermaidEdges).
			WithHint("draw one target with -t, or use --format dot"))
	}
	_, err = in.Out.Write(draw())
	return err
}

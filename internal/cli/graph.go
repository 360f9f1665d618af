package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/reclass/present"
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
	draw := (*present.Graph).Mermaid
	if in.String("format") == "dot" {
		draw = (*present.Graph).Dot
	}
	_, err = in.Out.Write(draw(present.NewGraph(names, includes)))
	return err
}

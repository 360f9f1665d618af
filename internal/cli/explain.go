package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/present"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

func explainCommand() command {
	return command{
		name:        "explain",
		summary:     "say which files gave a parameter its value, and where its references lead",
		positionals: []string{"A.B"},
		sections:    []string{"compile"},
		examples:    []string{"purser explain -t prod app.replicas", "purser explain -t prod app.namespace --json"},
		flags: slices.Concat(
			[]flag{
				{name: "target-name", short: "t", kind: textFlag, meta: "NAME", lineOnly: true, usage: "the target (required)"},
				jsonFlag(), quotingFlag(),
			},
			inventoryFlags(),
		),
		run: runExplain,
	}
}

func runExplain(ctx context.Context, in *invocation) error {
	target, path := in.String("target-name"), in.Args().First()
	if target == "" {
		return &usageError{message: "explain needs a target", hint: "write `purser explain -t TARGET " + path + "`"}
	}
	if path == "" {
		return &usageError{message: "explain needs a parameter", hint: "name it by its keys, as in db.replicas"}
	}
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	explained, err := eachTarget(ctx, in, inv, []string{target}, func(name string) (*inventory.Explanation, []*diag.Diagnostic, error) {
		explanation, err := inv.Explain(name, path)
		if err != nil {
			return nil, nil, err
		}
		return explanation, explanation.Warnings, nil
	})
	if err != nil {
		return err
	}
	var text []byte
	if !in.Bool("json") {
		text = present.Text(explained[0], in.quoting())
	} else if text, err = present.JSON(target, explained[0]); err != nil {
		return err
	}
	_, err = in.Out.Write(text)
	return err
}

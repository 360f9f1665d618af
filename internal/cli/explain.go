package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/cli/present"
	"github.com/purser-dev/purser/internal/config"
)

type explainFlags struct {
	commonFlags
	target string
	json   bool
}

func explainCommand() command {
	c := &explainFlags{}
	return command{
		name:        "explain",
		summary:     "say which files gave a parameter its value, and where its references lead",
		positionals: []string{"A.B"},
		sections:    []string{"compile"},
		examples:    []string{"purser explain -t prod app.replicas", "purser explain -t prod app.namespace --json"},
		flags: slices.Concat(
			[]config.Flag{
				{Name: "target-name", Short: "t", Into: config.Text(&c.target), Meta: "NAME", LineOnly: true, Usage: "the target (required)"},
				jsonFlag(&c.json), c.quotingFlag(),
			},
			c.inventoryFlags(),
		),
		project: &c.project,
		run:     c.run,
	}
}

func (c *explainFlags) run(ctx context.Context, in *invocation) error {
	target, path := c.target, in.args[0]
	if target == "" {
		return &config.UsageError{Message: "explain needs a target", Hint: "write `purser explain -t TARGET " + path + "`"}
	}
	if path == "" {
		return &config.UsageError{Message: "explain needs a parameter", Hint: "name it by its keys, as in db.replicas"}
	}
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	explanation, err := inv.Explain(ctx, target, path)
	if err != nil {
		return err
	}
	in.report(explanation.Warnings...)
	var text []byte
	if !c.json {
		text = present.Text(explanation, c.quoting())
	} else if text, err = present.JSON(target, explanation); err != nil {
		return err
	}
	_, err = in.Out.Write(text)
	return err
}

package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/jinja2"
	"github.com/purser-dev/purser/internal/input/jsonnet"
)

type evalFlags struct {
	commonFlags
	output            string
	vars, searchPaths []string
}

func evalCommand() command {
	c := &evalFlags{}
	ownInventoryFlags := c.inventoryFlags()
	for i := range ownInventoryFlags {
		ownInventoryFlags[i].Own = true
	}
	return command{
		name: "eval", alias: "e",
		summary:     "evaluate one Jsonnet file and print the result",
		positionals: []string{"FILE"},
		examples: []string{
			"purser eval components/app.jsonnet --vars target=prod",
			"purser eval components/app.jsonnet --vars target=dev --output json -J . vendor",
		},
		flags: slices.Concat(
			[]config.Flag{
				{Name: "output", Into: config.Text(&c.output), Preset: config.Preset("yaml"), Choices: []string{"yaml", "json"}, Usage: "the format to print"},
				{Name: "vars", Into: config.OptionalList(&c.vars), Meta: "KEY=VALUE", Usage: "strings for std.extVar; inventory() needs target=NAME"},
				{Name: "search-paths", Short: "J", Into: config.List(&c.searchPaths), Meta: "DIR", Preset: config.Preset("."), Usage: "where imports and files are looked for"},
				c.quotingFlag(),
			},
			ownInventoryFlags,
		),
		project: &c.project,
		run:     c.run,
	}
}

func (c *evalFlags) run(ctx context.Context, in *invocation) error {
	vars, err := config.Pairs("vars", c.vars)
	if err != nil {
		return err
	}
	var printed []byte
	err = c.withHost(in, []input.Type{jinja2.New()}, func(host input.Host) error {
		// An evaluation cannot be cancelled, so a signal leaves it behind.
		done := make(chan error, 1)
		go func() {
			var err error
			printed, err = c.evaluate(ctx, in, host, vars)
			done <- err
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	if err != nil {
		return err
	}
	_, err = in.Out.Write(printed)
	return err
}

func (c *evalFlags) evaluate(ctx context.Context, in *invocation, host input.Host, vars map[string]string) ([]byte, error) {
	if c.output == "json" {
		text, err := jsonnet.EvaluateJSON(ctx, host, in.args[0], vars)
		return []byte(text + "\n"), err
	}
	result, err := jsonnet.Evaluate(ctx, host, in.args[0], vars)
	return codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: c.quoting()}, result), err
}

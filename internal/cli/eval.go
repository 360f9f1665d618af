package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/jinja2"
	"github.com/purser-dev/purser/internal/input/jsonnet"
)

func evalCommand() command {
	ownInventoryFlags := inventoryFlags()
	for i := range ownInventoryFlags {
		ownInventoryFlags[i].own = true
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
			[]flag{
				{name: "output", kind: textFlag, preset: preset("yaml"), choices: []string{"yaml", "json"}, usage: "the format to print"},
				{name: "vars", kind: optionalListFlag, meta: "KEY=VALUE", usage: "strings for std.extVar; inventory() needs target=NAME"},
				{name: "search-paths", short: "J", kind: listFlag, meta: "DIR", preset: preset("."), usage: "where imports and files are looked for"},
				quotingFlag(),
			},
			ownInventoryFlags,
		),
		run: runEval,
	}
}

func runEval(ctx context.Context, in *invocation) error {
	vars, err := in.pairs("vars")
	if err != nil {
		return err
	}
	var printed []byte
	err = in.withHost([]input.Type{jinja2.New()}, func(host input.Host) error {
		// An evaluation cannot be cancelled, so a signal leaves it behind.
		done := make(chan error, 1)
		go func() {
			var err error
			printed, err = evaluate(ctx, in, host, vars)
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

func evaluate(ctx context.Context, in *invocation, host input.Host, vars map[string]string) ([]byte, error) {
	if in.String("output") == "json" {
		text, err := jsonnet.EvaluateJSON(ctx, host, in.Args().First(), vars)
		return []byte(text + "\n"), err
	}
	result, err := jsonnet.Evaluate(ctx, host, in.Args().First(), vars)
	return codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: in.quoting()}, result), err
}

package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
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
			"purser eval components/web.jsonnet --vars target=prod",
			"purser eval main.jsonnet --output json -J . vendor",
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
	err = in.withHost(map[string]input.Type{}, func(host input.Host) error {
		if in.String("output") == "json" {
			text, err := jsonnet.EvaluateJSON(ctx, host, in.Args().First(), vars)
			printed = []byte(text + "\n")
			return err
		}
		result, err := jsonnet.Evaluate(ctx, host, in.Args().First(), vars)
		printed = codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: in.quoting()}, result)
		return err
	})
	if err != nil {
		return err
	}
	_, err = in.Out.Write(printed)
	return err
}

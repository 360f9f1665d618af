package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/project"
)

type evalFlags struct {
	commonFlags
	output, jsonnet   string
	vars, searchPaths []string
}

func evalCommand() command {
	c := &evalFlags{}
	ownInventoryFlags := c.inventoryFlags()
	for i := range ownInventoryFlags {
		ownInventoryFlags[i].Own = true
	}
	jsonnetFlag := config.JsonnetFlag(&c.jsonnet, nil)
	jsonnetFlag.Keys = []string{"eval.jsonnet", "compile.jsonnet", "global.jsonnet"}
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
				c.quotingFlag(), jsonnetFlag,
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
	opened, err := in.openProject()
	if err != nil {
		return err
	}
	text, warnings, err := opened.Eval(ctx, in.args[0], project.EvalOptions{
		Vars: vars, SearchPaths: c.searchPaths, JSON: c.output == "json", KapitanQuoting: c.quoting() == codec.Kapitan, Jsonnet: c.jsonnet,
	})
	in.report(warnings...)
	if err == nil {
		_, err = in.Out.Write(text)
	}
	return err
}

package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func lintCommand() command {
	shared := inventoryFlags()
	composeFlag := shared[slices.IndexFunc(shared, func(f flag) bool { return f.name == "compose-target-name" })]
	composeFlag.own = true
	return command{
		name: "lint", alias: "l",
		summary:  "look for likely mistakes in the inventory, and for unused classes and refs",
		examples: []string{"purser lint --fail-on-warning", "purser lint --search-secrets"},
		flags: []flag{
			{name: "fail-on-warning", usage: "exit 1 if there is a warning"},
			{name: "skip-yamllint", usage: "do not check the text of inventory files"},
			{name: "skip-class-checks", usage: "do not look for unused classes"},
			{name: "search-secrets", usage: "also look for refs that no compiled file names"},
			{name: "compiled-path", kind: textFlag, meta: "DIR", preset: preset("./compiled"), usage: "the output that --search-secrets reads"},
			inventoryPathFlag(), refsPathFlag(), composeFlag,
		},
		run: runLint,
	}
}

func runLint(_ context.Context, in *invocation) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	options := lint.Options{
		Dir: project.Refs().Dir, InventoryPath: in.String("inventory-path"), RefsPath: in.String("refs-path"), CompiledPath: in.String("compiled-path"),
		ComposeTargetName: in.Bool("compose-target-name"),
		Files:             !in.Bool("skip-yamllint"), Classes: !in.Bool("skip-class-checks"), Secrets: in.Bool("search-secrets"),
		NearTags: session.NewStore(project.Refs()).NewSession(value.Value{}, nil).NearTags,
	}
	if !options.Files && !options.Classes && !options.Secrets {
		return diag.Errorf(diag.Pos{}, "there is nothing to check").WithHint("remove one of the --skip flags, or add --search-secrets")
	}
	found, err := lint.Run(options)
	in.report(found...)
	if err != nil {
		return err
	}
	warnings := len(slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Severity != diag.Warning }))
	if warnings > 0 && in.Bool("fail-on-warning") {
		return errors.New("lint found " + count(warnings, "warning"))
	}
	in.say("lint found %s", count(warnings, "warning"))
	return nil
}

package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

type lintFlags struct {
	commonFlags
	failOnWarning, skipFiles, skipClasses, searchSecrets bool
	compiledPath                                         string
}

func lintCommand() command {
	c := &lintFlags{}
	composeFlag := c.project.ComposeFlag()
	composeFlag.Own = true
	return command{
		name: "lint", alias: "l",
		summary:  "look for likely mistakes in the inventory, and for unused classes and refs",
		examples: []string{"purser lint --fail-on-warning", "purser lint --search-secrets"},
		flags: []config.Flag{
			{Name: "fail-on-warning", Into: config.Switch(&c.failOnWarning), Usage: "exit 1 if there is a warning"},
			{Name: "skip-yamllint", Into: config.Switch(&c.skipFiles), Usage: "do not check the text of inventory files"},
			{Name: "skip-class-checks", Into: config.Switch(&c.skipClasses), Usage: "do not look for unused classes"},
			{Name: "search-secrets", Into: config.Switch(&c.searchSecrets), Usage: "also look for refs that no compiled file names"},
			{Name: "compiled-path", Into: config.Text(&c.compiledPath), Meta: "DIR", Preset: config.Preset("./compiled"), Usage: "the output that --search-secrets reads"},
			c.project.InventoryPathFlag(), c.project.RefsPathFlag(), composeFlag,
		},
		project: &c.project,
		run:     c.run,
	}
}

func (c *lintFlags) run(_ context.Context, in *invocation) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	options := lint.Options{
		Dir: project.Refs().Dir, InventoryPath: c.project.InventoryPath, RefsPath: c.project.RefsPath, CompiledPath: c.compiledPath,
		ComposeTargetName: c.project.ComposeTargetName,
		Files:             !c.skipFiles, Classes: !c.skipClasses, Secrets: c.searchSecrets,
		NearTags: session.NewStore(project.Refs()).NewSession(value.Value{}, nil).NearTags,
	}
	if !options.Files && !options.Classes && !options.Secrets {
		return diag.Newf("there is nothing to check").WithHint("remove one of the --skip flags, or add --search-secrets")
	}
	found, err := lint.Run(options)
	in.report(found...)
	if err != nil {
		return err
	}
	warnings := len(slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Severity != diag.Warning }))
	if warnings > 0 && c.failOnWarning {
		return errors.New("lint found " + count(warnings, "warning"))
	}
	in.say("lint found %s", count(warnings, "warning"))
	return nil
}

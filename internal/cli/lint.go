package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
)

type lintFlags struct {
	commonFlags
	failOnWarning bool
	options       project.LintOptions
}

func lintCommand() command {
	c := &lintFlags{}
	composeFlag, backendFlag := c.project.ComposeFlag(), c.project.BackendFlag()
	composeFlag.Own, backendFlag.Own = true, true
	return command{
		name: "lint", alias: "l",
		summary:  "look for likely mistakes in the inventory, and for unused classes and refs",
		examples: []string{"purser lint --fail-on-warning", "purser lint --search-secrets"},
		flags: []config.Flag{
			{Name: "fail-on-warning", Into: config.Switch(&c.failOnWarning), Usage: "exit 1 if there is a warning"},
			{Name: "skip-yamllint", Into: config.Switch(&c.options.SkipFiles), Usage: "do not check the text of inventory files"},
			{Name: "skip-class-checks", Into: config.Switch(&c.options.SkipClasses), Usage: "do not look for unused classes and misspelt parameters"},
			{Name: "search-secrets", Into: config.Switch(&c.options.SearchSecrets), Usage: "also look for refs that no target uses"},
			config.Ignored("compiled-path", config.TextKind),
			c.project.InventoryPathFlag(), c.project.RefsPathFlag(), composeFlag, backendFlag,
		},
		project: &c.project,
		run:     c.run,
	}
}

func (c *lintFlags) run(ctx context.Context, in *invocation) error {
	opened, err := in.openProject()
	if err != nil {
		return err
	}
	if c.options.Evaluation, err = in.evaluation(); err != nil {
		return err
	}
	found, err := opened.Lint(ctx, c.options)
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

package cli

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/internal/config"
)

// commands is in the order of the help.
func commands() []command {
	return []command{
		compileCommand(),
		inventoryCommand(),
		explainCommand(),
		searchvarCommand(),
		graphCommand(),
		lintCommand(),
		validateCommand(),
		refsCommand(),
		targetsCommand(),
		diffCommand(),
		evalCommand(),
		initCommand(),
		lspCommand(),
		completionCommand(),
		manCommand(),
		secretsCommand(),
	}
}

// globalFlags come before the command.
func globalFlags(help, version *bool) []config.Flag {
	method := config.Ignored("mp-method", config.TextKind)
	method.Choices = []string{"spawn", "fork", "forkserver"}
	return []config.Flag{
		helpFlag(help),
		{Name: "version", Given: version, Usage: "show which build this is"},
		method,
		config.Ignored("profile", config.SwitchKind),
		config.Ignored("profile-workers", config.SwitchKind),
		config.Ignored("profile-serial", config.SwitchKind),
		config.Ignored("profile-format", config.TextKind),
		config.Ignored("profile-interval", config.TextKind),
		config.Ignored("profile-output-dir", config.TextKind),
		config.Ignored("memory-profile", config.SwitchKind),
		config.Ignored("memory-profile-top", config.NumberKind),
	}
}

func secretsCommand() command {
	return command{
		name: "secrets", alias: "s", summary: "the old name of refs", hidden: true,
		examples: []string{"purser refs --help"},
		run: func(context.Context, *invocation) error {
			return errors.New("the secrets command is now called refs: see `purser refs --help`")
		},
	}
}

package cli

import (
	"context"
	"errors"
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
		refsCommand(),

		targetsCommand(),

		evalCommand(),
		initCommand(),
		completionCommand(),
		secretsCommand(),
	}
}

// globalFlags come before the command.
func globalFlags() []flag {
	return []flag{
		helpFlag(),
		{name: "version", usage: "show which build this is"},
		{name: "mp-method", kind: textFlag, choices: []string{"spawn", "fork", "forkserver"}, ignored: true},
		{name: "profile", ignored: true},
		{name: "profile-workers", ignored: true},
		{name: "profile-serial", ignored: true},
		{name: "profile-format", kind: textFlag, ignored: true},
		{name: "profile-interval", kind: textFlag, ignored: true},
		{name: "profile-output-dir", kind: textFlag, ignored: true},
		{name: "memory-profile", ignored: true},
		{name: "memory-profile-top", kind: numberFlag, ignored: true},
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

// Package cli is purser's command line. Each command has a file, in which its flags become options.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// Streams are the standard streams. Out carries only data.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A command is a row of the table in commands.go.
type command struct {
	name, alias string
	summary     string
	positionals []string // their names; all are required
	examples    []string // whole command lines, for the help
	flags       []flag
	sections    []string // sections of .kapitan to read after the command's own, before global
	hidden      bool
	run         func(ctx context.Context, in *invocation) error
}

func (c command) settingKeys(f flag) []string {
	if f.keys != nil {
		return f.keys
	}
	var keys []string
	for _, section := range slices.Concat([]string{c.name}, c.sections, []string{"global"}) {
		keys = append(keys, section+"."+f.name)
	}
	return keys
}

// An invocation is one run of a command. Its flags are read with String, Bool, Int and
// StringSlice, and already reflect variables, .kapitan and defaults.
type invocation struct {
	*urfave.Context
	Streams
	*reporter
	settings settings
	typed    commandLine
}

// given reports whether the flag was on the command line.
func (in *invocation) given(name string) bool {
	_, ok := in.typed.flags[name]
	return ok
}

var (
	// errReported fails a command that has already said why.
	errReported = errors.New("failed")
	// errAgain runs a command again, with .kapitan read anew.
	errAgain = errors.New("run again")
)

// Run runs a command line, without the program's name, and returns the exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	out := newReporter(streams.Err)
	name, err := dispatch(ctx, args, streams, out)
	for errors.Is(err, errAgain) {
		name, err = dispatch(ctx, args, streams, out)
	}
	if err == nil {
		return 0
	}
	if usage, ok := errors.AsType[*usageError](err); ok {
		hint := usage.hint
		if hint == "" {
			hint = fmt.Sprintf("see `%s --help`", name)
		}
		out.report(&diag.Diagnostic{Message: usage.message, Hint: hint})
		return 2
	}
	if !errors.Is(err, errReported) {
		out.report(diag.All(err)...)
	}
	return 1
}

// dispatch returns the words that lead to the help which fits a usage error.
func dispatch(ctx context.Context, args []string, streams Streams, out *reporter) (name string, err error) {
	const program = "purser"
	if len(args) >= 2 && args[0] == completeCommand {
		return program, writeCompletions(ctx, args[2:], streams.Out)
	}
	global, err := parseArgs(globalFlags(), args, true)
	switch {
	case global.flags["help"] != nil:
		return program, writeOverview(streams.Out)
	case global.flags["version"] != nil:
		return program, writeVersion(streams.Out)
	case err != nil:
		return program, err
	case len(global.positionals) == 0:
		return program, errors.Join(writeOverview(streams.Out), errReported)
	}
	c, err := findCommand(global.positionals[0])
	if err != nil {
		return program, err
	}
	return program + " " + c.name, c.execute(ctx, global.positionals[1:], streams, out)
}

func findCommand(name string) (command, error) {
	for _, c := range commands() {
		if name == c.name || name == c.alias && name != "" {
			return c, nil
		}
	}
	return command{}, &usageError{message: fmt.Sprintf("unknown command %q", name), hint: suggest.Hint(name, commandNames())}
}

func (c command) execute(ctx context.Context, args []string, streams Streams, out *reporter) error {
	typed, err := parseArgs(append(c.flags, helpFlag()), args, false)
	switch have, want := len(typed.positionals), len(c.positionals); {
	case typed.flags["help"] != nil:
		return c.writeHelp(streams.Out)
	case err != nil:
		return err
	case have > want:
		return c.strayArgument(typed.positionals[want])
	case have < want:
		return usageErrorf("%s needs %s", c.name, c.positionals[have])
	}
	return c.invoke(ctx, typed, streams, out)
}

func (c command) invoke(ctx context.Context, typed commandLine, streams Streams, out *reporter) error {
	var full commandLine
	settings, err := readSettings()
	if err == nil {
		full, err = settings.complete(c, typed)
	}
	if err != nil && typed.flags["watch"] != nil {
		return outliveSettings(ctx, out, settings, err)
	} else if err != nil {
		return err
	}
	var failure error // kept from urfave/cli, which would exit on one that has an ExitCode method
	app := &urfave.App{
		Name: c.name, HideHelp: true, HideVersion: true, DisableSliceFlagSeparator: true,
		Reader: streams.In, Writer: streams.Out, ErrWriter: streams.Err,
		Action: func(flags *urfave.Context) error {
			if !flags.Bool("quiet") {
				out.report(settings.warnings...)
			}
			failure = c.run(ctx, &invocation{flags, streams, out, settings, typed})
			return nil
		},
	}
	for _, f := range c.flags {
		app.Flags = append(app.Flags, f.declare())
	}
	if err := app.RunContext(ctx, append([]string{c.name}, full.arguments()...)); err != nil {
		return usageErrorf("%v", err)
	}
	return failure
}

func (c command) strayArgument(word string) error {
	if c.name == "refs" {
		err := usageErrorf("refs takes only flags; the extra argument is not shown, since it may be a secret")
		err.hint = "give a value with -f FILE, or -f - for standard input; a target with -t; a tag with --tag"
		return err
	}
	err := usageErrorf("unexpected argument %q", word)
	if len(c.positionals) == 0 && slices.ContainsFunc(c.flags, func(f flag) bool { return f.short == "t" }) {
		err.hint = fmt.Sprintf("to name a target, write `purser %s -t %s`", c.name, word)
	}
	return err
}

// Package cli is purser's command line. Each command has a file, in which its flags become options.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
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
	optional    string   // the name of one more, which may be left out
	examples    []string // whole command lines, for the help
	flags       []config.Flag
	sections    []string // sections of .kapitan to read after the command's own, before global
	hidden      bool
	ownSettings bool            // it finds each .kapitan itself, so that of the working folder is not read
	project     *config.Project // where its flags say the project is; nil if it opens none
	quiet       *bool           // may be nil
	watches     *bool           // it waits for a broken .kapitan to be mended; may be nil
	compares    bool            // it exits with 1 for a difference, and with 2 for any failure
	// asTyped says that the project gets only the flags of the line, and finds the rest itself, since a revision has its own .kapitan. It may be nil.
	asTyped *bool
	run     func(ctx context.Context, in *invocation) error
}

func (c command) table() config.Command {
	return config.Command{Sections: append([]string{c.name}, c.sections...), Flags: c.flags}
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
	failed := 1
	if comparison, ok := errors.AsType[comparisonError](err); ok {
		failed, err = 2, comparison.error
	}
	if usage, ok := errors.AsType[*config.UsageError](err); ok {
		hint := usage.Hint
		if hint == "" {
			hint = fmt.Sprintf("see `%s --help`", name)
		}
		out.report(&diag.Diagnostic{Message: usage.Message, Hint: hint})
		return 2
	}
	if !errors.Is(err, errReported) {
		out.report(diag.All(withCause(ctx, err))...)
	}
	return failed
}

// withCause says why ctx ended, where a library has said only that it did.
func withCause(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return diag.Map(err, func(d *diag.Diagnostic) {
		d.Message = strings.ReplaceAll(d.Message, ctx.Err().Error(), context.Cause(ctx).Error())
	})
}

// dispatch returns the words that lead to the help which fits a usage error.
func dispatch(ctx context.Context, args []string, streams Streams, out *reporter) (name string, err error) {
	const program = "purser"
	if len(args) >= 2 && args[0] == completeCommand {
		return program, writeCompletions(ctx, args[2:], streams.Out)
	}
	var wantsHelp, wantsVersion bool
	global, err := parseArgs(globalFlags(&wantsHelp, &wantsVersion), args, true)
	switch {
	case wantsHelp:
		return program, writeOverview(streams.Out)
	case wantsVersion:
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
	if err = c.execute(ctx, global.positionals[1:], streams, out); c.compares && err != nil && !errors.Is(err, errDiffers) {
		err = comparisonError{err}
	}
	return program + " " + c.name, err
}

func findCommand(name string) (command, error) {
	for _, c := range commands() {
		if name == c.name || name == c.alias && name != "" {
			return c, nil
		}
	}
	return command{}, &config.UsageError{Message: fmt.Sprintf("unknown command %q", name), Hint: suggest.Hint(name, commandNames())}
}

func (c command) execute(ctx context.Context, args []string, streams Streams, out *reporter) error {
	var wantsHelp bool
	typed, err := parseArgs(append(c.flags, helpFlag(&wantsHelp)), args, false)
	most := len(c.positionals)
	if c.optional != "" {
		most++
	}
	switch have, want := len(typed.positionals), len(c.positionals); {
	case wantsHelp:
		return c.writeHelp(streams.Out)
	case err != nil:
		return err
	case have > most:
		return c.strayArgument(typed.positionals[most])
	case have < want:
		return config.UsageErrorf("%s needs %s", c.name, c.positionals[have])
	}
	return c.invoke(ctx, typed, streams, out)
}

func (c command) strayArgument(word string) error {
	if c.name == "refs" {
		err := config.UsageErrorf("refs takes only flags; the extra argument is not shown, since it may be a secret")
		err.Hint = "give a value with -f FILE, or -f - for standard input; a target with -t; a tag with --tag"
		return err
	}
	err := config.UsageErrorf("unexpected argument %q", word)
	if len(c.positionals) == 0 && slices.ContainsFunc(c.flags, func(f config.Flag) bool { return f.Short == "t" }) {
		err.Hint = fmt.Sprintf("to name a target, write `purser %s -t %s`", c.name, word)
	}
	return err
}

package cli

import (
	"context"
	"os"

	urfave "github.com/urfave/cli/v2"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/files"
)

// invoke sets the command's flags and runs it.
func (c command) invoke(ctx context.Context, typed commandLine, streams Streams, out *reporter) error {
	var full commandLine
	var settings config.File
	var err error
	if !c.ownSettings {
		settings, err = readSettings()
	}
	if err == nil {
		full, err = c.complete(typed, settings)
	}
	if err != nil && isSet(c.watches) {
		return outliveSettings(ctx, out, settings, err)
	} else if err != nil {
		return err
	}
	var failure error // kept from urfave/cli, which would exit on one that has an ExitCode method
	app := &urfave.App{
		Name: c.name, HideHelp: true, HideVersion: true,
		Reader: streams.In, Writer: streams.Out, ErrWriter: streams.Err,
		Action: func(parsed *urfave.Context) error {
			if !isSet(c.quiet) {
				out.report(settings.Warnings...)
			}
			in := &invocation{streams, out, parsed.Args().Slice(), settings, c.project, nil, false, isSet(c.asTyped)}
			defer in.logOut()
			failure = c.run(ctx, in)
			return nil
		},
	}
	for _, f := range c.flags {
		app.Flags = append(app.Flags, &urfave.GenericFlag{Name: f.Name, Value: f.Into})
	}
	if err := app.RunContext(ctx, append([]string{c.name}, full.arguments()...)); err != nil {
		return config.UsageErrorf("%v", err)
	}
	return failure
}

// readSettings checks .kapitan against every command, so that a slip is found by the first one that runs.
func readSettings() (config.File, error) {
	var tables []config.Command
	for _, c := range commands() {
		tables = append(tables, c.table())
	}
	return config.Read(files.Disk{}, "", tables...)
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// complete gives each flag that was not typed the first of its variable, its setting and its default.
func (c command) complete(typed commandLine, settings config.File) (commandLine, error) {
	full, sections := commandLine{flags: map[string][]string{}, positionals: typed.positionals}, c.table().Sections
	for _, f := range c.flags {
		values, given := typed.flags[f.Name]
		if !given && (f.LineOnly || !isSet(c.asTyped)) {
			var err error
			if values, err = settings.Lookup(f, sections, os.LookupEnv); err != nil {
				return full, err
			} else if values == nil {
				values = f.Preset
			}
		}
		full.flags[f.Name] = values
	}
	return full, nil
}

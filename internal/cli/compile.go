package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

func compileCommand() command {
	c := &config.Compile{}
	return command{
		name: "compile", alias: "c",
		summary: "write each target's files to compiled/",
		examples: []string{
			"purser compile",
			"KAPITAN_VAR_image_tag=1.4.2 purser compile -t prod --strict-env",
			"purser compile --check",
		},
		flags:   c.Command().Flags,
		project: &c.Project,
		quiet:   &c.Quiet,
		watches: &c.Watch,
		run:     func(ctx context.Context, in *invocation) error { return runCompile(ctx, in, c) },
	}
}

func runCompile(ctx context.Context, in *invocation, c *config.Compile) error {
	if err := c.Finish(); err != nil {
		return err
	}
	in.readOnly = c.Check
	if c.Watch {
		return watch(ctx, in, c)
	}
	project, err := in.openProject()
	if err != nil {
		return err
	}
	return compileOnce(ctx, in, project, c)
}

// A compiler is a project, or a watch of one.
type compiler interface {
	Compile(context.Context, compile.Options) (*compile.Result, error)
}

// compileOnce compiles and reports.
func compileOnce(ctx context.Context, in *invocation, project compiler, c *config.Compile) error {
	start, options := time.Now(), c.Options
	quiet := c.Quiet && !c.Verbose
	progress := &progress{out: in.reporter, verbose: c.Verbose}
	if !quiet {
		progress.start()
		options.OnTarget, options.OnDownload = progress.onTarget, progress.onDownload
	}
	result, err := project.Compile(ctx, options)
	progress.stop()
	in.sayChanges(result.NewRefs, false) // even under --quiet: with a wrong --refs-path, every password is new
	if err == nil && options.Check {
		err = reportDrift(in, result)
	}
	if err == nil && quiet {
		in.report(slices.DeleteFunc(result.Warnings, func(d *diag.Diagnostic) bool { return !d.Urgent })...)
		return nil
	}
	var versionWarning []*diag.Diagnostic
	if !c.IgnoreVersion {
		versionWarning = in.settings.VersionWarning()
	}
	in.report(slices.Concat(versionWarning, result.Warnings, diag.All(err))...)
	if err != nil {
		return errReported
	}
	if c.Verbose {
		nameRemovals(in, result.Changes)
	}
	in.say("%s", summary(result, options.Check, time.Since(start)))
	return nil
}

func summary(result *compile.Result, check bool, took time.Duration) string {
	targets := count(len(result.Targets), "target")
	if check {
		return "compiled/ is up to date for " + targets
	}
	if len(result.Skipped) > 0 {
		targets += fmt.Sprintf(" (%d skipped as unchanged)", len(result.Skipped))
	}
	return fmt.Sprintf("compiled %s in %.2fs: %s", targets, took.Seconds(), countChanges(result.Changes))
}

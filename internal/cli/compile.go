package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

func compileCommand() command {
	return command{
		name: "compile", alias: "c",
		summary: "write each target's files to compiled/",
		examples: []string{
			"purser compile",
			"KAPITAN_VAR_image_tag=1.4.2 purser compile -t prod --strict-env",
			"purser compile --check",
		},
		flags: slices.Concat(
			[]flag{
				{name: "targets", short: "t", kind: listFlag, meta: "NAME", usage: "only these targets"},
				labelsFlag(),
				{name: "shard", kind: textFlag, meta: "I/N", own: true, usage: "only the I-th of N parts of the selection"},
				{name: "check", own: true, lineOnly: true, usage: "write nothing; print a diff and fail if compiled/ is out of date"},
				{name: "watch", own: true, lineOnly: true, usage: "compile again whenever something that was read changes"},
				{name: "reveal", negatable: true, usage: "write the values of all refs, secrets included"},
				{name: "reveal-env", negatable: true, preset: preset("true"), env: "PURSER_REVEAL_ENV", own: true, usage: "write the values of env refs"},
				{name: "embed-refs", usage: "put each secret's ref file into its tag"},
				{name: "fetch", usage: "fetch dependencies, and keep the files that exist"},
				{name: "force-fetch", usage: "fetch dependencies, and overwrite the files that exist"},
				{name: "cache", short: "c", negatable: true, preset: preset("true"), usage: "skip the targets for which nothing changed"},
				{name: "parallelism", short: "p", kind: numberFlag, meta: "N", usage: "how many targets compile at once (default one for each CPU)"},
				quotingFlag(),
				{name: "indent", short: "i", kind: numberFlag, meta: "N", preset: preset("2"), usage: "spaces for each level of YAML and JSON"},
				multilineFlag(),
				{name: "yaml-dump-null-as-empty", usage: "write null as nothing"},
				{name: "quiet", usage: "print nothing unless the compile fails"},
				{name: "ignore-version-check", usage: "do not warn about the version in .kapitan"},
			},
			pathFlags(), refsFlags(), inventoryFlags(),
			[]flag{
				{name: "force", unlisted: true},
				{name: "use-go-jsonnet", ignored: true},
				{name: "yaml-use-rapidyaml", ignored: true},
				{name: "inventory-pool-cache", kind: textFlag, ignored: true},
				{name: "prune", ignored: true},
				{name: "validate", ignored: true},
				{name: "schemas-path", kind: textFlag, ignored: true},
			},
		),
		run: runCompile,
	}
}

func multilineFlag() flag {
	return flag{name: "yaml-multiline-string-style", short: "L", kind: textFlag, preset: preset("literal"),
		choices: []string{"literal", "folded", "double-quotes"}, usage: "how YAML writes a string with line breaks"}
}

// pathFlags say where a compile looks and writes.
func pathFlags() []flag {
	return []flag{
		{name: "search-paths", short: "J", kind: listFlag, meta: "DIR", preset: preset(".", "lib"), usage: "where input paths and imports are looked for"},
		{name: "output-path", kind: textFlag, meta: "DIR", preset: preset("."), usage: "the folder that holds compiled/"},
		{name: "jinja2-filters", short: "J2F", kind: textFlag, meta: "FILE", usage: "a Python file of filters (default lib/jinja2_filters.py, if it exists)"},
	}
}

func runCompile(ctx context.Context, in *invocation) error {
	options, err := in.compileOptions()
	if err != nil {
		return err
	}
	if in.Bool("watch") {
		return watch(ctx, in, options)
	}
	project, err := in.openProject()
	if err != nil {
		return err
	}
	return compileOnce(ctx, in, project, options)
}

// A compiler is a project, or a watch of one.
type compiler interface {
	Compile(context.Context, compile.Options) (*compile.Result, error)
}

// compileOnce compiles and reports.
func compileOnce(ctx context.Context, in *invocation, project compiler, options compile.Options) error {
	start := time.Now()
	quiet := in.Bool("quiet") && !in.Bool("verbose")
	progress := &progress{out: in.reporter, verbose: in.Bool("verbose")}
	if !quiet {
		progress.start()
		options.OnTarget, options.OnDownload = progress.onTarget, progress.onDownload
	}
	result, err := project.Compile(ctx, options)
	progress.stop()
	if err == nil && options.Check {
		err = reportDrift(in, result)
	}
	if err == nil && quiet {
		return nil
	}
	var versionWarning []*diag.Diagnostic
	if !in.Bool("ignore-version-check") {
		versionWarning = in.settings.versionWarning()
	}
	in.report(slices.Concat(versionWarning, result.Warnings, diag.All(err))...)
	if err != nil {
		return errReported
	}
	in.say("%s", summary(result, options.Check, time.Since(start)))
	return nil
}

func (in *invocation) compileOptions() (compile.Options, error) {
	options := compile.Options{
		SearchPaths:    in.StringSlice("search-paths"),
		OutputPath:     in.String("output-path"),
		Jinja2Filters:  in.String("jinja2-filters"),
		Reveal:         in.Bool("reveal"),
		NoRevealEnv:    !in.Bool("reveal-env"),
		EmbedRefs:      in.Bool("embed-refs"),
		KapitanQuoting: in.String("quoting") == "kapitan",
		Indent:         in.Int("indent"),
		MultilineStyle: in.String("yaml-multiline-string-style"),
		NullAsEmpty:    in.Bool("yaml-dump-null-as-empty"),
		Fetch:          in.Bool("fetch"),
		ForceFetch:     in.Bool("force-fetch") || in.Bool("force"),
		Parallelism:    in.Int("parallelism"),
		NoCache:        !in.Bool("cache"),
		Check:          in.Bool("check"),
	}
	if options.Indent == 0 {
		options.Indent = -1
	}
	if options.Parallelism < 0 {
		return options, usageErrorf("--parallelism must be at least 1, or 0 for one target a CPU")
	}
	var err error
	options.Selection, err = in.selection()
	return options, err
}

// selection reads -t, -l and --shard. A selector on the command line replaces both keys of .kapitan.
func (in *invocation) selection() (s compile.Selection, err error) {
	if in.given("targets") && in.given("labels") {
		return s, usageErrorf("-t and -l cannot be used together")
	}
	if !in.given("targets") {
		if s.Labels, err = in.pairs("labels"); err != nil {
			return s, err
		}
	}
	if !in.given("labels") && len(s.Labels) == 0 {
		s.Targets = in.StringSlice("targets")
	}
	if !in.IsSet("shard") {
		return s, nil
	}
	part, parts, _ := strings.Cut(in.String("shard"), "/")
	var partErr, partsErr error
	s.Shard, partErr = strconv.Atoi(part)
	s.Shards, partsErr = strconv.Atoi(parts)
	if errors.Join(partErr, partsErr) != nil || s.Shard < 1 || s.Shard > s.Shards {
		return s, usageErrorf("--shard takes I/N with I from 1 to N, such as 2/4, not %q", in.String("shard"))
	}
	return s, nil
}

func summary(result *compile.Result, check bool, took time.Duration) string {
	targets := count(len(result.Targets), "target")
	if check {
		return "compiled/ is up to date for " + targets
	}
	if len(result.Skipped) > 0 {
		targets += fmt.Sprintf(" (%d skipped as unchanged)", len(result.Skipped))
	}
	return fmt.Sprintf("compiled %s in %.2fs: %s changed", targets, took.Seconds(), count(len(result.Changes), "file"))
}

package config

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/pkg/compile"
)

// Compile is all that `purser compile` can be told. Call Finish once its flags are set.
type Compile struct {
	Project Project
	compile.Options

	Watch, Quiet, Verbose, IgnoreVersion bool

	labels                                        []string
	shard                                         string
	targetsGiven, labelsGiven, shardGiven         bool
	fetch, forceFetch, force                      bool
	useGoJsonnet, useGoJsonnetGiven, jsonnetGiven bool
	revealGiven, revealEnvGiven, strictEnvGiven   bool
}

// Command returns the table of `purser compile`.
func (c *Compile) Command() Command {
	return Command{Sections: []string{"compile"}, Flags: slices.Concat(
		c.selectionFlags(),
		[]Flag{
			{Name: "shard", Into: Text(&c.shard), Given: &c.shardGiven, Meta: "I/N", Own: true, Usage: "only the I-th of N parts of the selection"},
			{Name: "check", Into: Switch(&c.Check), Own: true, LineOnly: true, Usage: "write nothing; print a diff and fail if compiled/ is out of date"},
			{Name: "watch", Into: Switch(&c.Watch), Given: &c.Watch, Own: true, LineOnly: true, Usage: "compile again whenever something that was read changes"},
			{Name: "reveal", Into: Switch(&c.Reveal), Given: &c.revealGiven, Negatable: true, Usage: "write the values of all refs, secrets included"},
			{Name: "reveal-env", Into: not(&c.NoRevealEnv), Given: &c.revealEnvGiven, Negatable: true, Preset: Preset("true"), Env: "PURSER_REVEAL_ENV", Own: true, Usage: "write the values of env refs"},
			c.generateFlag(),
			{Name: "embed-refs", Into: Switch(&c.EmbedRefs), Usage: "put each secret's ref file into its tag"},
			{Name: "fetch", Into: Switch(&c.fetch), Usage: "fetch dependencies as purser.lock pins them"},
			{Name: "force-fetch", Into: Switch(&c.forceFetch), Usage: "resolve dependencies again, overwrite their files and update purser.lock"},
			{Name: "keep", Into: List(&c.Keep), Meta: "PATTERN", Own: true, Usage: "files in compiled/ that are never removed"},
			{Name: "cache", Short: "c", Into: not(&c.NoCache), Negatable: true, Preset: Preset("true"), Usage: "skip the targets for which nothing changed"},
			{Name: "parallelism", Short: "p", Into: Number(&c.Parallelism), Meta: "N", Usage: "how many targets compile at once (default one for each CPU)"},
		},
		c.styleFlags(),
		[]Flag{
			{Name: "quiet", Into: Switch(&c.Quiet), Usage: "print only errors, generated refs and warnings that output is lost"},
			{Name: "ignore-version-check", Into: Switch(&c.IgnoreVersion), Usage: "do not warn about the version in .kapitan"},
		},
		c.PathFlags(), c.refsFlags(), c.Project.InventoryFlags(),
		[]Flag{
			VerboseFlag(&c.Verbose),
			{Name: "force", Into: Switch(&c.force), Unlisted: true},
			{Name: "use-go-jsonnet", Into: Switch(&c.useGoJsonnet), Given: &c.useGoJsonnetGiven, Unlisted: true},
			Ignored("yaml-use-rapidyaml", SwitchKind),
			Ignored("inventory-pool-cache", TextKind),
			Ignored("prune", SwitchKind),
			Ignored("validate", SwitchKind),
			Ignored("schemas-path", TextKind),
		},
	)}
}

func (c *Compile) refsFlags() []Flag {
	flags := c.Project.RefsFlags()
	flags[slices.IndexFunc(flags, func(f Flag) bool { return f.Name == "strict-env" })].Given = &c.strictEnvGiven
	return flags
}

func (c *Compile) generateFlag() Flag {
	choices := map[string]compile.Generating{"true": compile.GenerateAlways, "false": compile.GenerateNever}
	return Flag{Name: "generate", Into: bind(SwitchKind, &c.Generate, func(text string) compile.Generating { return choices[text] }),
		Negatable: true, Own: true, Usage: "create the absent refs whose tags have a generator (default on, but off under --strict-env)"}
}

// TypedSelectionFlags are -t and -l for a command that looks at all targets, whichever .kapitan has compile select.
func (c *Compile) TypedSelectionFlags() []Flag {
	flags := c.selectionFlags()
	for i := range flags {
		flags[i].LineOnly = true
	}
	return flags
}

// selectionFlags are -t and -l.
func (c *Compile) selectionFlags() []Flag {
	return []Flag{
		{Name: "targets", Short: "t", Into: List(&c.Targets), Given: &c.targetsGiven, Meta: "NAME", Usage: "only these targets"},
		{Name: "labels", Short: "l", Into: OptionalList(&c.labels), Given: &c.labelsGiven, Meta: "KEY=VALUE", Usage: "only the targets that carry all of these labels"},
	}
}

// styleFlags say how output is written.
func (c *Compile) styleFlags() []Flag {
	// In the options, zero is the default and a negative number is no indentation.
	indent := bind(NumberKind, &c.Indent, func(text string) int { return cmp.Or(checkedNumber(text), -1) })
	return []Flag{
		QuotingFlag(&c.KapitanQuoting),
		JsonnetFlag(&c.Jsonnet, &c.jsonnetGiven),
		{Name: "indent", Short: "i", Into: indent, Meta: "N", Preset: Preset("2"), Usage: "spaces for each level of YAML and JSON"},
		MultilineFlag(&c.MultilineStyle),
		{Name: "yaml-dump-null-as-empty", Into: Switch(&c.NullAsEmpty), Usage: "write null as nothing"},
	}
}

// JsonnetFlag is --jsonnet.
func JsonnetFlag(into *string, given *bool) Flag {
	return Flag{Name: "jsonnet", Into: Text(into), Given: given, Choices: []string{"go", "cpp"}, Own: true,
		Usage: "whose results Jsonnet gives (default go, or cpp under --quoting=kapitan)"}
}

// MultilineFlag is -L.
func MultilineFlag(into *string) Flag {
	return Flag{Name: "yaml-multiline-string-style", Short: "L", Into: Text(into), Preset: Preset("literal"),
		Choices: []string{"literal", "folded", "double-quotes"}, Usage: "how YAML writes a string with line breaks"}
}

// PathFlags say where a compile looks and writes.
func (c *Compile) PathFlags() []Flag {
	return []Flag{
		{Name: "search-paths", Short: "J", Into: List(&c.SearchPaths), Meta: "DIR", Preset: Preset(".", "lib"), Usage: "where input paths and imports are looked for"},
		{Name: "output-path", Into: Text(&c.OutputPath), Meta: "DIR", Preset: Preset("."), Usage: "the folder that holds compiled/"},
		{Name: "python-requirements", Into: List(&c.PythonRequirements), Meta: "REQUIREMENT", Own: true, Usage: "packages, or files that list them, which --fetch installs for kadet and Python filters"},
		{Name: "jinja2-filters", Short: "J2F", Into: Text(&c.Jinja2Filters), Meta: "FILE", Usage: "a Python file of filters (default lib/jinja2_filters.py, if it exists)"},
	}
}

// Finish completes the options from the flags that need more than a variable.
func (c *Compile) Finish() (err error) {
	if c.forceFetch || c.force {
		c.Fetch = cmp.Or(c.Fetch, compile.FetchAfresh)
	} else if c.fetch {
		c.Fetch = cmp.Or(c.Fetch, compile.FetchLocked)
	}
	if c.useGoJsonnet && (c.Jsonnet == "" || c.useGoJsonnetGiven && !c.jsonnetGiven) {
		c.Jsonnet = "go"
	}
	// A setting is committed once and forgotten, so only the command line can consent.
	c.Consent = c.Consent || c.revealGiven && c.Reveal || c.revealEnvGiven && !c.NoRevealEnv || c.strictEnvGiven && c.Project.StrictEnv
	switch {
	case c.Parallelism < 0:
		return UsageErrorf("--parallelism must be at least 1, or 0 for one target a CPU")
	case c.targetsGiven && c.labelsGiven:
		return UsageErrorf("-t and -l cannot be used together")
	}
	// A selector on the command line replaces both keys of .kapitan.
	if !c.targetsGiven {
		if c.Labels, err = Pairs("labels", c.labels); err != nil {
			return err
		}
	}
	if c.labelsGiven || len(c.Labels) > 0 {
		c.Targets = nil
	}
	return c.parseShard()
}

// Complete returns the options with the settings of `purser compile` in place of those that are zero.
func (file File) Complete(options compile.Options, lookupEnv func(string) (string, bool)) (compile.Options, error) {
	c := Compile{Options: options, revealGiven: options.Reveal}
	err := file.fill(c.Command(), lookupEnv)
	if err == nil {
		err = c.Finish()
	}
	if len(options.Targets)+len(options.Labels)+options.Shards > 0 {
		c.Selection = options.Selection
	}
	return c.Options, err
}

func (c *Compile) parseShard() error {
	if c.shard == "" && !c.shardGiven {
		return nil
	}
	part, parts, _ := strings.Cut(c.shard, "/")
	var partErr, partsErr error
	c.Shard, partErr = strconv.Atoi(part)
	c.Shards, partsErr = strconv.Atoi(parts)
	if errors.Join(partErr, partsErr) != nil || c.Shard < 1 || c.Shard > c.Shards {
		return UsageErrorf("--shard takes I/N with I from 1 to N, such as 2/4, not %q", c.shard)
	}
	return nil
}

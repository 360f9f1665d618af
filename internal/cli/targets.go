package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
)

type targetsFlags struct {
	compile                  config.Compile
	changed                  []string
	since                    string
	changedGiven, sinceGiven bool
	removed, json            bool
}

func targetsCommand() command {
	c := &targetsFlags{}
	return command{
		name:     "targets",
		summary:  "list targets, or those that a change affects",
		sections: []string{"compile"},
		examples: []string{
			"purser targets -l env=prod",
			"purser targets --json --changed-since origin/main",
			`git diff -z --name-only --no-renames --no-relative --line-prefix="$(git rev-parse --show-cdup)" origin/main | purser targets --json --affected-by -`,
		},
		flags: slices.Concat(
			c.compile.TypedSelectionFlags(),
			[]config.Flag{
				{Name: "changed-since", Into: config.Text(&c.since), Given: &c.sinceGiven, Meta: "REV", LineOnly: true,
					Usage: "only the targets whose deployed result is not what it was at this git revision"},
				{Name: "removed", Into: config.Switch(&c.removed), LineOnly: true, Usage: "with --changed-since, the targets that the revision had and that are gone"},
				{Name: "affected-by", Into: config.OptionalList(&c.changed), Given: &c.changedGiven, Meta: "FILE", LineOnly: true,
					Usage: "only the targets that read or looked for one of these files, or whose reads cannot be known; - reads the names from standard input"},
				jsonFlag(&c.json),
				{Name: "reveal", Into: config.Switch(&c.compile.Reveal), Unlisted: true}, // for compile's setting, which changes what targets read
			},
			c.compile.PathFlags(), c.compile.Project.RefsFlags(), c.compile.Project.InventoryFlags(),
			[]config.Flag{config.VerboseFlag(&c.compile.Verbose)},
		),
		project: &c.compile.Project,
		asTyped: &c.sinceGiven,
		run:     c.run,
	}
}

func (c *targetsFlags) run(ctx context.Context, in *invocation) error {
	names, err := c.list(ctx, in)
	if err != nil {
		return err
	}
	if c.json {
		return json.NewEncoder(in.Out).Encode(append([]string{}, names...))
	}
	for _, name := range names {
		if _, err := fmt.Fprintln(in.Out, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *targetsFlags) list(ctx context.Context, in *invocation) ([]string, error) {
	switch {
	case c.sinceGiven && c.changedGiven:
		return nil, config.UsageErrorf("--changed-since and --affected-by cannot be used together")
	case c.since == "" && (c.sinceGiven || c.removed):
		return nil, config.UsageErrorf("give a revision with --changed-since")
	}
	in.readOnly = c.changedGiven || c.sinceGiven
	project, err := in.openProject()
	if err == nil {
		err = c.compile.Finish()
	}
	if err != nil {
		return nil, err
	}
	if c.sinceGiven {
		return c.changedSince(ctx, in, project)
	}
	if !c.changedGiven {
		return project.Targets(ctx, c.compile.Selection)
	}
	changed := c.changed
	if i := slices.Index(changed, "-"); i >= 0 {
		listed, err := io.ReadAll(in.In)
		if err != nil {
			return nil, err
		}
		changed = slices.Replace(changed, i, i+1, splitNames(string(listed))...)
	}
	return project.AffectedBy(ctx, changed, c.compile.Options)
}

// changedSince keeps removed targets out of the list, since a job could not compile them.
func (c *targetsFlags) changedSince(ctx context.Context, in *invocation, p *project.Project) ([]string, error) {
	changes, err := p.ChangedSince(ctx, c.since, c.compile.Options)
	if in.report(changes.Warnings...); c.removed {
		return changes.Removed, err
	}
	if len(changes.Removed) > 0 {
		in.report(diag.Warningf(diag.Pos{}, "removed since %s, and perhaps still deployed: %s", c.since, strings.Join(changes.Removed, ", ")).
			WithHint("add --removed to list them for a job that tears them down"))
	}
	return changes.Deploy, err
}

// splitNames reads a list in which each name ends in a NUL, as git's -z writes it, or else in a line break.
func splitNames(list string) []string {
	ends := "\r\n"
	if strings.Contains(list, "\x00") {
		ends = "\x00"
	}
	return strings.FieldsFunc(list, func(c rune) bool { return strings.ContainsRune(ends, c) })
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
)

type targetsFlags struct {
	compile            config.Compile
	changed            []string
	changedGiven, json bool
}

func targetsCommand() command {
	c := &targetsFlags{}
	labels := c.compile.LabelsFlag()
	labels.LineOnly = true // compile's setting must not shorten the list
	return command{
		name:     "targets",
		summary:  "list targets, or those that a change affects",
		sections: []string{"compile"},
		examples: []string{
			"purser targets -l env=prod",
			`git diff -z --name-only --no-renames --no-relative --line-prefix="$(git rev-parse --show-cdup)" origin/main | purser targets --json --affected-by -`,
		},
		flags: slices.Concat(
			[]config.Flag{
				labels,
				{Name: "affected-by", Into: config.OptionalList(&c.changed), Given: &c.changedGiven, Meta: "FILE", LineOnly: true,
					Usage: "only the targets that read or looked for one of these files, or whose reads cannot be known; - reads the names from standard input"},
				jsonFlag(&c.json),
				{Name: "reveal", Into: config.Switch(&c.compile.Reveal), Unlisted: true}, // for compile's setting, which changes what targets read
			},
			c.compile.PathFlags(), c.compile.Project.RefsFlags(), c.compile.Project.InventoryFlags(),
			[]config.Flag{config.VerboseFlag(&c.compile.Verbose)},
		),
		project: &c.compile.Project,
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
	in.readOnly = c.changedGiven
	project, err := in.openProject()
	if err == nil {
		err = c.compile.Finish()
	}
	if err != nil {
		return nil, err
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

// splitNames reads a list in which each name ends in a NUL, as git's -z writes it, or else in a line break.
func splitNames(list string) []string {
	ends := "\r\n"
	if strings.Contains(list, "\x00") {
		ends = "\x00"
	}
	return strings.FieldsFunc(list, func(c rune) bool { return strings.ContainsRune(ends, c) })
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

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
			"purser targets --json --affected-by $(git diff --name-only --no-renames --relative origin/main)",
		},
		flags: slices.Concat(
			[]config.Flag{
				labels,
				{Name: "affected-by", Into: config.OptionalList(&c.changed), Given: &c.changedGiven, Meta: "FILE", LineOnly: true,
					Usage: "only the targets that read or looked for one of these files, or whose reads cannot be known"},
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
	project, err := in.openProject()
	if err == nil {
		err = c.compile.Finish()
	}
	if err != nil {
		return nil, err
	}
	// Settings can change any target's output.
	if !c.changedGiven || slices.ContainsFunc(c.changed, isSettingsFile) {
		return project.Targets(ctx, c.compile.Selection)
	}
	return project.AffectedBy(ctx, c.changed, c.compile.Options)
}

func isSettingsFile(path string) bool {
	abs, _ := filepath.Abs(path)
	own, _ := filepath.Abs(config.FileName)
	return abs == own
}

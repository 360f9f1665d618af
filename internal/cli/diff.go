package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/cli/present"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/compile"
)

// errDiffers is the one way in which a command that compares exits with 1.
var errDiffers = errors.Join(errReported, errors.New("they differ"))

// A comparisonError is any other failure of such a command. It exits with 2, as with diff(1).
type comparisonError struct{ error }

type diffFlags struct {
	compile                  config.Compile
	against, format          string
	parameters, againstGiven bool
}

func diffCommand() command {
	c := &diffFlags{}
	return command{
		name:     "diff",
		summary:  "show what a change does to each target",
		optional: "REV",
		sections: []string{"compile"},
		examples: []string{
			"purser diff",
			"purser diff origin/main --format markdown",
			"purser diff -t prod --against dev --parameters",
		},
		flags: slices.Concat(
			c.compile.TypedSelectionFlags(),
			[]config.Flag{
				{Name: "against", Into: config.Text(&c.against), Given: &c.againstGiven, Meta: "NAME", LineOnly: true, Usage: "compare with this target, not with the git revision REV (default HEAD)"},
				{Name: "parameters", Into: config.Switch(&c.parameters), LineOnly: true, Usage: "compare parameters, not output"},
				{Name: "format", Into: config.Text(&c.format), Preset: config.Preset("text"), Choices: []string{"text", "markdown", "json"}, LineOnly: true,
					Usage: "markdown fits a pull request's comment"},
				config.QuotingFlag(&c.compile.KapitanQuoting),
			},
			c.compile.PathFlags(), c.compile.Project.RefFolderFlags(), c.compile.Project.InventoryFlags(),
		),
		project:  &c.compile.Project,
		compares: true,
		asTyped:  new(true),
		run:      c.run,
	}
}

func (c *diffFlags) run(ctx context.Context, in *invocation) error {
	switch err := c.compile.Finish(); {
	case err != nil:
		return err
	case slices.Contains(in.args, "") || c.againstGiven && c.against == "":
		return config.UsageErrorf("the name of what to compare with is empty")
	case c.againstGiven && len(in.args) > 0:
		return config.UsageErrorf("--against takes the place of REV, so give only one")
	}
	in.readOnly = true
	project, err := in.openProject()
	if err != nil {
		return err
	}
	options := compile.DiffOptions{Options: c.compile.Options, Revision: strings.Join(in.args, ""), Against: c.against, Parameters: c.parameters}
	d, failures := project.Diff(ctx, options)
	if d == nil {
		return failures
	}
	in.report(d.Warnings...)
	if err := cmp.Or(c.write(in, d), failures); err != nil || d.Equal() {
		return err
	}
	return errDiffers
}

func (c *diffFlags) write(in *invocation, d *compile.Diff) (err error) {
	switch c.format {
	case "json":
		encoder := json.NewEncoder(in.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(d)
	case "markdown":
		_, err = io.WriteString(in.Out, present.DiffMarkdown(d))
		return err
	}
	var b strings.Builder
	screen, styles := terminalOf(in.Out), map[byte]string{'@': bold, '+': green, '-': red}
	for _, line := range present.DiffLines(d) {
		if style := styles[(line + " ")[0]]; style != "" {
			line = screen.paint(style, line)
		}
		b.WriteString(line + "\n")
	}
	_, err = io.WriteString(in.Out, b.String())
	in.say("%s", present.DiffSummary(d))
	return err
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/purser-dev/purser/pkg/compile"
)

func targetsCommand() command {
	labels := labelsFlag()
	labels.lineOnly = true // compile's setting must not shorten the list
	return command{
		name:     "targets",
		summary:  "list targets, or those that a change affects",
		sections: []string{"compile"},
		examples: []string{
			"purser targets -l env=prod",
			"purser targets --json --affected-by $(git diff --name-only --no-renames --relative origin/main)",
		},
		flags: slices.Concat(
			[]flag{
				labels,
				{name: "affected-by", kind: optionalListFlag, meta: "FILE", lineOnly: true,
					usage: "only the targets that read or looked for one of these files, or whose reads cannot be known"},
				jsonFlag(),
				{name: "reveal", unlisted: true}, // for compile's setting, which changes what targets read
			},
			pathFlags(), refsFlags(), inventoryFlags(),
		),
		run: runTargets,
	}
}

func runTargets(ctx context.Context, in *invocation) error {
	names, err := listTargets(ctx, in)
	if err != nil {
		return err
	}
	if in.Bool("json") {
		return json.NewEncoder(in.Out).Encode(append([]string{}, names...))
	}
	for _, name := range names {
		if _, err := fmt.Fprintln(in.Out, name); err != nil {
			return err
		}
	}
	return nil
}

func listTargets(ctx context.Context, in *invocation) ([]string, error) {
	project, err := in.openProject()
	if err != nil {
		return nil, err
	}
	labels, err := in.pairs("labels")
	if err != nil {
		return nil, err
	}
	selection := compile.Selection{Labels: labels}
	files := in.StringSlice("affected-by")
	// Settings can change any target's output.
	if !in.given("affected-by") || slices.ContainsFunc(files, isSettingsFile) {
		return project.Targets(ctx, selection)
	}
	return project.AffectedBy(ctx, files, compile.Options{
		Selection:     selection,
		SearchPaths:   in.StringSlice("search-paths"),
		OutputPath:    in.String("output-path"),
		Jinja2Filters: in.String("jinja2-filters"),
		Reveal:        in.Bool("reveal"),
	})
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/project"
)

type validateFlags struct {
	compile config.Compile
	schemas []string
}

func validateCommand() command {
	c := &validateFlags{}
	return command{
		name:     "validate",
		summary:  "check Kubernetes objects and parameters against their schemas",
		sections: []string{"compile"},
		examples: []string{"purser validate", "purser validate -t prod"},
		flags: slices.Concat(
			c.compile.TypedSelectionFlags(),
			[]config.Flag{
				{Name: "schemas", Into: config.List(&c.schemas), Meta: "DIR", Own: true, Usage: "folders of CRDs and of kubeconform's JSON Schemas"},
				config.QuotingFlag(&c.compile.KapitanQuoting),
			},
			c.compile.PathFlags(), c.compile.Project.RefFolderFlags(), c.compile.Project.InventoryFlags(),
		),
		project: &c.compile.Project,
		run:     c.run,
	}
}

func (c *validateFlags) run(ctx context.Context, in *invocation) error {
	if err := c.compile.Finish(); err != nil {
		return err
	}
	in.readOnly = true
	opened, err := in.openProject()
	if err != nil {
		return err
	}
	v, err := opened.Validate(ctx, project.ValidateOptions{Options: c.compile.Options, Schemas: c.schemas})
	if err != nil {
		return err
	}
	in.report(v.Findings...)
	summary := fmt.Sprintf("checked %s of %s (Kubernetes %s)", count(v.Objects, "object"), count(v.Targets, "target"), v.Kubernetes)
	if v.ParameterSchema != "" {
		summary += ", and the parameters against " + v.ParameterSchema
	}
	in.say("%s", summary)
	sayUnchecked(in, v.Unchecked)
	if n := v.Errors(); n > 0 {
		return errors.New("validate found " + count(n, "error"))
	}
	return nil
}

func sayUnchecked(in *invocation, unchecked map[string]int) {
	total, kinds := 0, []string{}
	for _, kind := range slices.Sorted(maps.Keys(unchecked)) {
		total, kinds = total+unchecked[kind], append(kinds, fmt.Sprintf("\n  %d %s", unchecked[kind], kind))
	}
	if total > 0 {
		in.say("%s without a schema, which --schemas can supply:%s", count(total, "object"), strings.Join(kinds, ""))
	}
}

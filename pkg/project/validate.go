package project

import (
	"context"

	"github.com/purser-dev/purser/internal/review/validate"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// ValidateOptions are those of the compile whose output is checked, and where further schemas are.
type ValidateOptions struct {
	compile.Options
	Schemas []string // folders of CRDs and JSON Schemas
}

// A Validation is what Validate checked, and what it found.
type Validation struct {
	Targets, Objects int
	Unchecked        map[string]int     // the objects that have no schema, by names such as "example.com/v1 Widget"
	Kubernetes       string             // the version of the built-in schemas
	ParameterSchema  string             // its file, if the inventory has one
	Findings         []*diag.Diagnostic // the faults of targets that do not compile are among them
}

// Errors counts the findings that make the targets invalid.
func (v Validation) Errors() (count int) {
	for _, d := range v.Findings {
		if d.Severity == diag.Error {
			count++
		}
	}
	return count
}

// Validate is `purser validate`. The error is for what kept it from checking, so look at Errors too.
func (p *Project) Validate(ctx context.Context, o ValidateOptions) (Validation, error) {
	options, err := p.completeButSelection(o.Options)
	if err != nil {
		return Validation{}, err
	}
	report, err := validate.Run(ctx, validate.Options{Project: p.wired(), Compile: options, Schemas: o.Schemas})
	return Validation(report), err
}

package project

import (
	"context"

	"github.com/purser-dev/purser/internal/inventory/lint"
	"github.com/purser-dev/purser/internal/review/unread"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// LintOptions choose the checks of Lint. The zero value checks files and classes.
type LintOptions struct {
	SkipFiles     bool            // do not check the text of inventory files
	SkipClasses   bool            // do not look for unused classes, or for parameters that nearly are a class's
	SearchSecrets bool            // look for the refs that ListRefs calls unused
	Evaluation    refs.Evaluation // for the checks that run steps
}

// Lint is `purser lint`. It returns notes, and then warnings by file and line. The error is for a check that could not run.
func (p *Project) Lint(ctx context.Context, o LintOptions) ([]*diag.Diagnostic, error) {
	options := p.engine.LintOptions()
	options.Files, options.Classes = !o.SkipFiles, !o.SkipClasses
	if o.SearchSecrets {
		options.UnusedRefs = p.admin(o.Evaluation).Unused
	}
	options.Misspelt = func(ctx context.Context) ([]*diag.Diagnostic, error) {
		trial, err := p.evaluating(o.Evaluation)
		if err != nil {
			return nil, err
		}
		return unread.Find(ctx, p.wired(), trial)
	}
	return lint.Run(ctx, options)
}

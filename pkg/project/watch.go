package project

import (
	"context"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/pkg/compile"
)

// A Watch is `purser compile --watch` without the loop. It is not safe for concurrent use.
type Watch struct {
	project *Project
	engine  *engine.Watch
}

// Watch returns a Watch that has not compiled yet.
func (p *Project) Watch() Watch { return Watch{p, p.wired().Watch()} }

// Compile is Project.Compile, and notes what was read, also after a failure.
func (w Watch) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	options, err := w.project.complete(options)
	if err != nil {
		return &compile.Result{}, err
	}
	return w.engine.Compile(ctx, options)
}

// Changed names a file that the last compile read or wrote and that differs now, if there is one.
func (w Watch) Changed() (path string, changed bool) { return w.engine.Changed() }

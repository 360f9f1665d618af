package engine

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Use is the tags of one target.
type Use struct {
	Name   string
	Target *loader.Target // nil if it does not load
	// Tags are those that it compiles, as they are written, and then those in its files, however they got there.
	Tags []session.Tag
	// Incomplete is why it may use more, if it may.
	Incomplete string
	Err        error
}

// Survey runs the selected targets to learn their tags, and calls visit for each, one call at a time and in no
// order. It changes nothing and needs no ref's value. It runs Python, helm and the like, but no external step.
func (p Project) Survey(ctx context.Context, options compile.Options, visit func(Use)) error {
	_, err := p.withRun(options, input.Survey, nil, func(r *run) error {
		jobs, err := r.prepare(ctx)
		if err != nil {
			return err
		}
		return r.each(ctx, jobs, func(j *job) {
			use := r.use(ctx, j)
			r.mu.Lock()
			defer r.mu.Unlock()
			if !r.over {
				visit(use)
			}
		})
	})
	return err
}

func (r *run) use(ctx context.Context, j *job) Use {
	use, task := Use{Name: j.name, Err: j.loadErr}, r.task(ctx, j)
	if use.Err == nil {
		use.Target, _ = task.Load() // Compile reports a failure
		outcome := r.shared.Compile(ctx, task)
		use.Tags, use.Incomplete, use.Err = outcome.Tags, outcome.Unsure, outcome.Err
	}
	if use.Err != nil && use.Target != nil { // a program may be missing, and what it would read has tags too
		task.Frugal = true
		use.Tags = append(use.Tags, r.shared.Compile(ctx, task).Tags...)
	}
	if use.Err != nil {
		use.Incomplete = "it does not compile"
		use.Err = diag.Map(use.Err, func(d *diag.Diagnostic) { d.Targets = []string{j.name} })
	}
	if use.Incomplete != "" && j.folder != "" {
		use.Tags = append(use.Tags, r.publishedTags(j.folder)...)
	}
	return use
}

// publishedTags returns the tags that the last compile left in a target's folder.
func (r *run) publishedTags(folder string) (tags []session.Tag) {
	_ = filepath.WalkDir(filepath.Join(r.shared.Published, folder)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			for _, text := range host.TextsIn(path) {
				tags = append(tags, session.TagsIn(r.project.Refs.Registry, value.NewString(text))...)
			}
		}
		return nil // it may never have been compiled
	})
	return tags
}

package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
)

// A Preview is what one target compiles to while every ref that is not public stays a tag.
type Preview struct {
	Folder      string // below compiled/
	Files       []File
	MissingRefs []string // those that a compile would generate
	Err         error
	Reach
}

// A Reach is what the changed files bear on, of all that a target read beside its own inventory.
type Reach struct {
	Refs, OtherTargets bool
	Code               bool // or anything else
	Unsure             bool // it ran a program whose reads are not known
	// Asked are the tags whose values its code asked for.
	Asked []session.Tag
}

// Touched reports whether the target is known to have read any of it.
func (r Reach) Touched() bool { return r.Refs || r.OtherTargets || r.Code }

func (c changeSet) reach(ctx context.Context, o host.Outcome) Reach {
	r := c.run
	reach := Reach{Unsure: o.Unsure != "", Asked: o.Asked, Code: c.Touch(files.Read{Op: files.OpContent, Path: r.project.SettingsFile})}
	for read := range o.Reads {
		if read.Within(r.shared.Published) || c.Touch(read) {
			isRef := slices.ContainsFunc(r.shared.Refs.Sources(), read.Within)
			reach.Refs, reach.Code = reach.Refs || isRef, reach.Code || !isRef
		}
	}
	for _, q := range o.Questions {
		if c.touchesQuestion(ctx, q) {
			reach.OtherTargets, reach.Code = true, reach.Code || q.Kind == cache.Installed
		}
	}
	return reach
}

// PreviewOptions say what to preview.
type PreviewOptions struct {
	Targets    []string
	Changed    []string   // absolute paths
	Trace      host.Trace // may be nil
	VerifyLock bool
}

// errNeedsOthers ends a preview in which a target reads the output of others, which compiled/ need not hold.
var errNeedsOthers = errors.New("all targets must run")

// Preview runs targets and calls use with each one's result, which is valid until use returns. It needs no variable,
// key or service, and fetches, generates and publishes nothing. A target that fails is not its error.
func (p Project) Preview(ctx context.Context, options compile.Options, o PreviewOptions, use func(map[string]Preview) error) error {
	if len(o.Targets) == 0 {
		return use(nil)
	}
	p.fetcher, options.Selection = p.newFetcher(options), compile.Selection{Targets: o.Targets}
	work := func(r *run) error {
		previews, err := r.preview(ctx, o)
		if err != nil {
			return err
		}
		return use(previews)
	}
	_, err := p.withRun(options, input.Preview, nil, work)
	if errors.Is(err, errNeedsOthers) {
		options.Targets = nil
		_, err = p.withRun(options, input.Preview, nil, work)
	}
	return err
}

func (r *run) preview(ctx context.Context, o PreviewOptions) (map[string]Preview, error) {
	jobs, err := r.prepare(ctx)
	if err == nil && o.VerifyLock {
		err = r.fetch(ctx, jobs)
	}
	if err != nil {
		return nil, err
	}
	r.shared.Trace, r.shared.Selected = o.Trace, func(string) bool { return true }
	r.shared.IgnoresOutputTags = len(o.Changed) == 0
	changed := r.changeSet(o.Changed)
	r.skipper = &skipper{run: r, off: "a preview needs the values, not only the files"}
	r.evaluate = func(ctx context.Context, j *job, task host.Job) host.Outcome {
		outcome := r.shared.Compile(ctx, task)
		j.reach = changed.reach(ctx, outcome)
		return outcome
	}
	if err := r.runInOrder(ctx, jobs); err != nil {
		return nil, err
	}
	if r.partial && slices.ContainsFunc(jobs, func(j *job) bool { return len(j.outputReads) > 0 }) {
		return nil, errNeedsOthers
	}
	previews := make(map[string]Preview, len(jobs))
	for _, j := range jobs {
		previews[j.name] = r.previewOf(j)
	}
	return previews, nil
}

func (r *run) previewOf(j *job) Preview {
	preview := Preview{
		Folder: j.folder, MissingRefs: j.missingRefs, Err: r.project.fetcher.Explain(errors.Join(j.failures()...)),
		Reach: j.reach,
	}
	for _, file := range j.files {
		if !file.Mode.IsDir() {
			preview.Files = append(preview.Files, File{file, j.name, r.pathOf(file)})
		}
	}
	return preview
}

// Published returns the absolute path of compiled/.
func (p Project) Published(options compile.Options) string {
	return files.Abs(p.Dir, filepath.Join(options.OutputPath, stage.Compiled))
}

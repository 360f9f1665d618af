// Package engine selects targets, runs them and publishes their files. It is all that pkg/project does with targets.
package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

// A Project is what pkg/project has opened and wired together.
type Project struct {
	Dir       string   // absolute
	FS        files.FS // the disk if nil; only a Render may have another
	Inventory inventory.Options
	Refs      session.Options
	// Inputs returns the input types with empty caches. Each run calls it once.
	Inputs func() []input.Type
}

// A run is one call of a Project's method.
type run struct {
	project Project
	options options
	world   *host.World
	reader  *files.Reader // of the inventory
	result  *compile.Result
	watch   *Watch          // may be nil
	sources map[string]bool // the files that were read, which publishing must not delete

	mu   sync.Mutex // guards done, over, watch and sources, while targets run
	done int
	over bool // the caller has the result; a target that outlived a cancelled run must not touch it
}

// Compile compiles the selected targets and, if all succeed, publishes their files.
// The result is never nil. diag.All lists the faults in the error, for every target that failed.
func (p Project) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	return p.compile(ctx, options, nil)
}

func (p Project) compile(ctx context.Context, options compile.Options, watch *Watch) (*compile.Result, error) {
	mode := host.Build
	if options.Check {
		mode = host.Check
	}
	r := p.newRun(options, mode)
	r.watch = watch
	err := r.withArea(func() error {
		jobs, err := r.runAll(ctx)
		if err != nil {
			return err
		}
		return r.publish(ctx, jobs)
	})
	result := r.finish()
	if errors.Is(err, stage.ErrOvertaken) {
		options.NoCache = true
		return p.compile(ctx, options, watch)
	}
	return result, err
}

// finish hands the result over.
func (r *run) finish() *compile.Result {
	r.keepReads(r.reader.Reads())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = true
	r.result.Warnings = diag.Merge(r.result.Warnings)
	return r.result
}

func (p Project) newRun(given compile.Options, mode host.Mode) *run {
	if p.FS == nil {
		p.FS = files.Disk{}
	}
	w, options, tree := p, options{given}, files.NewTreeOn(p.FS, p.Dir)
	reader := tree.NewReader("")
	w.Inventory.Files = reader
	w.Refs = options.forRefs(w.Refs, mode)
	return &run{
		project: w, options: options, reader: reader,
		result: &compile.Result{}, sources: map[string]bool{},
		world: &host.World{
			Mode: mode, Reveal: options.Reveal, Tree: tree, Refs: session.NewStore(w.Refs),
			Inventory:     sync.OnceValues(func() (*inventory.Inventory, error) { return inventory.Open(w.Inventory) }),
			InventoryPath: w.Inventory.Path,
			Published:     tree.Abs(filepath.Join(options.OutputPath, stage.Compiled)),
			SearchFlag:    options.searchPaths(),
			FilterFile:    options.Jinja2Filters,
		},
	}
}

// withArea does work that runs targets, and removes the staging area whatever happens.
func (r *run) withArea(work func() error) (err error) {
	if r.world.YAML, r.world.JSON, err = r.options.styles(); err != nil {
		return err
	}
	if r.world.Area, err = stage.NewArea(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.world.Area.Close()) }()
	r.world.Inputs = r.project.Inputs()
	for _, t := range r.world.Inputs {
		if t.Close != nil {
			defer t.Close()
		}
	}
	return work()
}

// runAll takes the selected targets as far as their staged files.
func (r *run) runAll(ctx context.Context) ([]*job, error) {
	jobs, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.fetch(ctx, jobs); err != nil {
		return nil, errors.Join(r.gather(jobs), err)
	}
	memory := r.openMemory(jobs)
	for pending := jobs; len(pending) > 0; {
		r.done = len(jobs) - len(pending)
		if err := r.each(ctx, pending, func(j *job) { r.runJob(ctx, j, memory, len(jobs)) }); err != nil {
			return nil, err
		}
		// The order of tags does not matter: one may name a ref that a later one generated.
		pending = slices.DeleteFunc(slices.Clone(pending), func(j *job) bool { return j.retry == nil || !j.retry() })
	}
	return jobs, r.gather(jobs)
}

// gather moves what the jobs have to say into the result, and returns their errors.
func (r *run) gather(jobs []*job) error {
	var failures []error
	for _, j := range jobs {
		for _, d := range slices.Concat(j.inventoryWarnings, j.warnings) {
			own := *d
			own.Targets = []string{j.name}
			r.result.Warnings = append(r.result.Warnings, &own)
		}
		failures = append(failures, j.failures()...)
		if j.skipped {
			r.result.Skipped = append(r.result.Skipped, j.name)
		}
		r.result.MissingRefs = append(r.result.MissingRefs, j.missingRefs...)
	}
	slices.Sort(r.result.MissingRefs)
	r.result.MissingRefs = slices.Compact(r.result.MissingRefs)
	return errors.Join(failures...)
}

func (r *run) keepReads(reads map[files.Read]files.Digest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over {
		return
	}
	for read, answer := range reads {
		if read.Op == files.OpContent {
			r.sources[read.Path] = true
		}
		if r.watch != nil {
			files.Note(r.watch.reads, read, answer)
		}
	}
}

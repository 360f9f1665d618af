package compile

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/fetch"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/compile/workspace"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// A Compiler compiles one project. Package project makes it.
type Compiler struct{ workspace workspace.Workspace }

// New is for package project.
func New(w workspace.Workspace) *Compiler { return &Compiler{w} }

// A run is one call of a Compiler.
type run struct {
	workspace workspace.Workspace
	options   Options
	world     *host.World
	reader    *files.Reader // of the inventory
	result    *Result

	mu   sync.Mutex // guards done, over and the result's reads, while targets run
	done int
	over bool // the caller has the result; a target that outlived a cancelled run must not touch it
}

// Compile compiles the selected targets and, if all succeed, publishes their files.
// The result is never nil. diag.All lists the faults in the error, for every target that failed.
func (c *Compiler) Compile(ctx context.Context, options Options) (*Result, error) {
	mode := host.Build
	if options.Check {
		mode = host.Check
	}
	r := c.newRun(options, mode)
	err := r.withArea(func() error { return r.compile(ctx) })
	if errors.Is(err, stage.ErrOvertaken) {
		options.NoCache = true
		return c.Compile(ctx, options)
	}
	r.keepReads(r.reader.Reads())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = true
	r.result.Warnings = diag.Merge(r.result.Warnings)
	return r.result, err
}

func (c *Compiler) newRun(options Options, mode host.Mode) *run {
	w, tree := c.workspace, files.NewTree(c.workspace.Dir)
	reader := tree.NewReader("")
	w.Inventory.Files = reader
	w.Refs = options.forRefs(w.Refs, mode)
	return &run{
		workspace: w, options: options, reader: reader,
		result: &Result{dir: w.Dir, reads: map[files.Read]files.Digest{}},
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
	r.world.Inputs = r.workspace.Inputs()
	for _, t := range r.world.Inputs {
		if t.Close != nil {
			defer t.Close()
		}
	}
	return work()
}

func (r *run) compile(ctx context.Context) error {
	jobs, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	if err := r.fetch(ctx, jobs); err != nil {
		return errors.Join(r.gather(jobs), err)
	}
	memory := r.openMemory(jobs)
	for pending := jobs; len(pending) > 0; {
		r.done = len(jobs) - len(pending)
		if err := r.each(ctx, pending, func(j *job) { r.runJob(ctx, j, memory, len(jobs)) }); err != nil {
			return err
		}
		// The order of tags does not matter: one may name a ref that a later one generated.
		pending = slices.DeleteFunc(slices.Clone(pending), func(j *job) bool { return j.retry == nil || !j.retry() })
	}
	if err := r.gather(jobs); err != nil {
		return err
	}
	return r.publish(ctx, jobs)
}

func (r *run) fetch(ctx context.Context, jobs []*job) error {
	var dependencies []value.Value
	for _, j := range jobs {
		dependencies = append(dependencies, j.dependencies...)
	}
	if len(dependencies) == 0 || r.options.Check {
		return nil
	}
	defer r.world.Tree.Forget()
	return fetch.Run(ctx, dependencies, fetch.Options{
		Dir: r.workspace.Dir, OutputPath: filepath.Dir(r.world.Published),
		Fetch: r.options.Fetch, Force: r.options.ForceFetch, Progress: r.options.OnDownload,
	})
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
		files.Note(r.result.reads, read, answer)
	}
}

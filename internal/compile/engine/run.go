// Package engine selects targets, runs them and publishes their files. It is all that pkg/project does with targets.
package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/compile/fetch"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Project is what pkg/project has opened and wired together.
type Project struct {
	Dir          string   // absolute
	SettingsFile string   // its .kapitan, absolute
	FS           files.FS // the disk if nil; a compile that publishes may have no other
	Inventory    loader.Options
	Refs         session.Options
	// Inputs returns the input types with empty caches. Each run calls it once.
	Inputs func() []input.Type

	fetcher *fetch.Fetcher // of the compile that is under way
}

// A run is one call of a Project's method.
type run struct {
	project  Project
	options  options
	shared   *host.Compilation
	reader   *files.Reader // of the inventory
	skipper  *skipper
	evaluate func(context.Context, *job, host.Job) host.Outcome
	result   *compile.Result

	selected map[string]bool
	partial  bool // not every target is selected
	digests  host.Digests
	kept     atomic.Int64    // the size of the targets that are kept for their turn
	watch    *Watch          // may be nil
	sources  map[string]bool // the files that were read, which publishing must not delete

	mu   sync.Mutex // guards done, over, watch and sources, while targets run
	done int
	over bool // the caller has the result; a target that outlived a cancelled run must not touch it
}

// Compile compiles the selected targets and, if all succeed, publishes their files.
// The result is never nil. diag.All lists the faults in the error, for every target that failed.
func (p Project) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	return p.compileAndFetch(ctx, options, nil)
}

// compile goes on while a program has read output on the disk that the compile then replaced.
func (p Project) compile(ctx context.Context, options compile.Options, watch *Watch) (*compile.Result, error) {
	result, behind, err := p.compileOnce(ctx, options, watch)
	options.Fetch = compile.FetchMarked
	for rounds := behind; err == nil && behind > 0 && rounds > 0 && !options.Check; rounds-- {
		earlier := result
		result, behind, err = p.compileOnce(ctx, options, watch)
		addEarlier(result, earlier)
	}
	return result, err
}

func (p Project) compileOnce(ctx context.Context, options compile.Options, watch *Watch) (result *compile.Result, behind int, err error) {
	mode := input.Build
	if options.Check {
		mode = input.Check
	}
	result, err = p.withRun(options, mode, watch, func(r *run) error {
		jobs, err := r.runAll(ctx)
		if err != nil {
			return err
		}
		behind = len(where(jobs, func(j *job) bool { return j.behind }))
		defer r.watchOutput(jobs)
		defer r.skipper.prune()
		return r.publish(ctx, jobs)
	})
	if errors.Is(err, stage.ErrOvertaken) {
		options.NoCache = true
		created := result.NewRefs
		result, behind, err = p.compileOnce(ctx, options, watch)
		result.NewRefs = append(created, result.NewRefs...)
	}
	return result, behind, err
}

// addEarlier makes result tell of both compiles.
func addEarlier(result, earlier *compile.Result) {
	byPath := func(a, b compile.Change) int { return strings.Compare(a.Path, b.Path) }
	result.Changes = append(result.Changes, earlier.Changes...)
	slices.SortStableFunc(result.Changes, byPath)
	result.Changes = slices.CompactFunc(result.Changes, func(a, b compile.Change) bool { return a.Path == b.Path })
	result.Skipped = slices.DeleteFunc(result.Skipped, func(name string) bool { return !slices.Contains(earlier.Skipped, name) })
	result.NewRefs = append(earlier.NewRefs, result.NewRefs...)
	result.Warnings = diag.Merge(append(earlier.Warnings, result.Warnings...))
}

// Lend calls use with a host that belongs to no target, and returns its warnings. It changes nothing.
func (p Project) Lend(ctx context.Context, options compile.Options, use func(input.Host) error) (warnings []*diag.Diagnostic, err error) {
	_, err = p.withRun(options, input.Check, nil, func(r *run) (err error) {
		warnings, err = r.shared.Lend(ctx, use)
		return err
	})
	return warnings, err
}

// withRun does work that runs targets, and removes the staging area whatever happens. The result is never nil.
func (p Project) withRun(options compile.Options, mode input.Mode, watch *Watch, work func(*run) error) (result *compile.Result, err error) {
	area, err := stage.NewArea()
	if err != nil {
		return &compile.Result{}, err
	}
	defer func() { err = errors.Join(err, area.Close()) }()
	r, err := p.newRun(options, mode, area)
	if err != nil {
		return &compile.Result{}, err
	}
	defer r.shared.Close()
	r.watch = watch
	watch.reset()
	err = work(r)
	return r.finish(), err
}

// finish hands the result over.
func (r *run) finish() *compile.Result {
	r.keepReads(r.reader.Reads())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = true
	r.result.NewRefs, r.result.Warnings = r.shared.Refs.Created(), diag.Merge(r.result.Warnings)
	return r.result
}

// newRun needs no area if no target is to run.
func (p Project) newRun(given compile.Options, mode input.Mode, area *stage.Area) (*run, error) {
	if p.FS == nil {
		p.FS = files.Disk{}
	}
	options, tree := options{given}, files.NewTreeOn(p.FS, p.Dir)
	yaml, json, err := options.styles()
	asCPP, modeErr := options.jsonnetAsCPP()
	if err := cmp.Or(err, modeErr); err != nil {
		return nil, err
	}
	reader := tree.NewReader("")
	p.Inventory.Files, p.Refs = reader, options.forRefs(p.Refs, mode)
	p.Inventory.KapitanQuoting = options.KapitanQuoting
	r := &run{project: p, options: options, reader: reader, result: &compile.Result{}, sources: map[string]bool{}}
	r.evaluate = func(ctx context.Context, _ *job, task host.Job) host.Outcome { return r.shared.Compile(ctx, task) }
	r.shared = host.New(host.Config{
		Mode: mode, Tree: tree, Area: area, Refs: session.NewStore(p.Refs), Inputs: p.Inputs(),
		Inventory:          sync.OnceValues(func() (*loader.Inventory, error) { return loader.Open(p.Inventory) }),
		Selected:           func(name string) bool { return r.selected[name] },
		InventoryDir:       tree.Abs(p.Inventory.Path),
		Published:          p.Published(given),
		CacheDir:           options.cacheDir(),
		SearchFlag:         options.searchPaths(),
		FilterFile:         options.Jinja2Filters,
		PythonRequirements: options.PythonRequirements,
		YAML:               yaml,
		JSON:               json,
		JsonnetAsCPP:       asCPP,
	})
	return r, nil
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
	if err := r.fetchForInputs(ctx); err != nil {
		return nil, err
	}
	if err := r.runInOrder(ctx, jobs); err != nil {
		return nil, err
	}
	stale, err := r.shared.Refs.Outdated(ctx)
	r.result.Warnings = append(r.result.Warnings, stale...)
	return jobs, errors.Join(r.gather(jobs), err)
}

// gather moves what the jobs have to say into the result, and returns their errors.
func (r *run) gather(jobs []*job) error {
	var failures []error
	var env []session.EnvValue
	for _, j := range jobs {
		for _, d := range slices.Concat(j.inventoryWarnings, j.warnings) {
			own := *d
			own.Targets = []string{j.name}
			r.result.Warnings = append(r.result.Warnings, &own)
		}
		failures = append(failures, j.failures()...)
		env = append(env, j.env...)
		if j.skipped {
			r.result.Skipped = append(r.result.Skipped, j.name)
		}
		r.result.MissingRefs = append(r.result.MissingRefs, j.missingRefs...)
	}
	slices.Sort(r.result.MissingRefs)
	r.result.MissingRefs = slices.Compact(r.result.MissingRefs)
	return errors.Join(append(failures, session.CheckEnv(env))...)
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

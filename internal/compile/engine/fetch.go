package engine

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/fetch"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// errFetched ends a run whose inventory may be out of date, since a dependency can hold classes.
var errFetched = errors.New("a fetch changed files")

// compileAndFetch starts again after each fetch that changes files. The fetcher fetches nothing twice.
func (p Project) compileAndFetch(ctx context.Context, options compile.Options, watch *Watch) (*compile.Result, error) {
	p.fetcher = p.newFetcher(options)
	for {
		if result, err := p.compile(ctx, options, watch); !errors.Is(err, errFetched) {
			result.Warnings = diag.Merge(append(result.Warnings, p.fetcher.Warnings...))
			return result, p.fetcher.Explain(err)
		}
	}
}

func (p Project) newFetcher(options compile.Options) *fetch.Fetcher {
	return fetch.New(fetch.Options{
		Dir: p.Dir, OutputPath: files.Abs(p.Dir, options.OutputPath), CacheDir: cache.Dir(), NoCache: options.NoCache,
		Fetch: options.Fetch, FirstWins: options.KapitanQuoting, Progress: options.OnDownload,
	})
}

// fetch brings the dependencies up to date if it may, and then holds them against the lock.
func (r *run) fetch(ctx context.Context, jobs []*job) error {
	fetcher := r.project.fetcher
	if _, onDisk := r.project.FS.(files.Disk); fetcher == nil && onDisk {
		fetcher = r.project.newFetcher(r.options.Options)
	} else if fetcher == nil {
		return nil
	}
	dependencies := r.dependencies(ctx, jobs)
	if r.shared.Mode == input.Build {
		changed, err := fetcher.Sync(ctx, dependencies)
		if err == nil && changed {
			err = errFetched
		}
		if err != nil {
			return err
		}
	}
	return fetcher.Verify(ctx, r.reader, dependencies)
}

// fetchForInputs lets the input types install what they need, which a dependency may have listed.
func (r *run) fetchForInputs(ctx context.Context) error {
	o := r.options
	for _, t := range r.shared.Inputs {
		if t.Fetch == nil || o.Fetch == compile.FetchMarked {
			continue
		}
		if err := t.Fetch(ctx, input.Fetch{Dir: r.project.Dir, PythonRequirements: o.PythonRequirements, Force: o.Fetch == compile.FetchAfresh}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) dependencies(ctx context.Context, jobs []*job) fetch.Dependencies {
	d := fetch.Dependencies{Partial: r.partial}
	var broken []string
	for _, j := range jobs {
		if d.Selected = append(d.Selected, j.dependencies...); j.loadErr != nil {
			broken = append(broken, j.name)
		}
	}
	if len(broken) > 0 { // perhaps for lack of a class that they would fetch
		options := r.project.Inventory
		options.SkipMissingClasses = true
		if lenient, err := loader.Open(options); err == nil {
			found, _ := dependenciesOf(ctx, lenient, broken)
			d.Selected = append(d.Selected, found...)
		}
	}
	d.All = func() ([]settings.Dependency, bool) {
		if !d.Partial {
			return d.Selected, len(broken) == 0
		}
		inv, _ := r.shared.Inventory() // it opened, or there would be no jobs
		return dependenciesOf(ctx, inv, inv.Names())
	}
	return d
}

func dependenciesOf(ctx context.Context, inv *loader.Inventory, names []string) (all []settings.Dependency, complete bool) {
	complete = true
	for _, name := range names {
		if target, err := inv.Load(ctx, name); err == nil {
			all = append(all, target.Settings.Dependencies...)
		} else {
			complete = false
		}
	}
	return all, complete
}

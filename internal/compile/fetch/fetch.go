// Package fetch downloads the entries of kapitan.dependencies.
//
// Every source is downloaded into a temporary folder and checked there.
// The project changes only after all of them have succeeded.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// How many sources are downloaded at a time.
const concurrency = 8

// Options says what to fetch, and where to.
type Options struct {
	Dir        string // the project folder, absolute: where a relative source starts
	OutputPath string // absolute: where a relative output_path starts
	Fetch      bool   // add missing files; otherwise only items with force_fetch are fetched
	Force      bool   // as Fetch, and overwrite existing files

	// Progress, if not nil, is told how many bytes of a source have arrived, one call at a time.
	// total is zero if it is unknown. source holds no credentials.
	Progress func(source string, done, total int64)
}

// Run fetches dependencies. It reports every source that fails.
func Run(ctx context.Context, dependencies []value.Value, o Options) error {
	return run(ctx, dependencies, o, defaultLimits())
}

// A fetcher is one run.
type fetcher struct {
	Options
	limits     limits
	progressMu sync.Mutex
}

func run(ctx context.Context, dependencies []value.Value, o Options, l limits) error {
	items := selectItems(dependencies, o)
	if len(items) == 0 {
		return nil
	}
	area, err := stage.NewArea() // the next run removes it if this one is killed
	if err != nil {
		return err
	}
	defer area.Close()
	temp, err := area.NewFolder()
	if err != nil {
		return err
	}
	defer temp.Close()
	f := &fetcher{Options: o, limits: l}
	defer func() {
		for _, it := range items {
			it.payload.close()
		}
	}()
	if err := f.downloadAll(ctx, groupBySource(items), temp.Dir); err != nil {
		return err
	}
	return f.installAll(ctx, items)
}

func (f *fetcher) downloadAll(ctx context.Context, groups [][]*item, temp string) error {
	timeout := proc.Timeout{Variable: "PURSER_FETCH_TIMEOUT", Default: 10 * time.Minute}
	limit, err := timeout.Get()
	if err != nil {
		return err
	}
	problems := make([]error, len(groups))
	var workers errgroup.Group
	workers.SetLimit(concurrency)
	for i, group := range groups {
		workers.Go(func() error {
			limited, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			problems[i] = f.download(limited, group, filepath.Join(temp, strconv.Itoa(i)))
			if problems[i] != nil && limited.Err() != nil {
				problems[i] = group[0].failed(diag.Errorf(diag.Pos{}, "it did not finish within %s", limit).WithHint(timeout.Hint()))
			}
			return nil
		})
	}
	_ = workers.Wait() // the errors are in problems, in the order of the inventory
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(problems...)
}

// A source is something that has been downloaded, or looked up, once for all the items that name it.
type source interface {
	// payload returns the files of one item. dir is an empty folder for that item alone.
	payload(ctx context.Context, it *item, dir string) (*payload, error)
}

// download gives each item of one source its payload.
func (f *fetcher) download(ctx context.Context, group []*item, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	f.report(group[0], 0, 0)
	from, err := f.open(ctx, group[0], dir)
	if err != nil {
		return group[0].failed(err)
	}
	var problems []error
	for _, it := range group {
		own, err := os.MkdirTemp(dir, "item-")
		if err == nil {
			it.payload, err = from.payload(ctx, it, own)
		}
		if err != nil {
			problems = append(problems, it.failed(err))
		}
	}
	return errors.Join(problems...)
}

func (f *fetcher) open(ctx context.Context, it *item, dir string) (source, error) {
	switch it.kind {
	case "git":
		return f.clone(ctx, it, dir)
	case "http", "https":
		return f.get(ctx, it, dir)
	case "helm":
		return f.pullChart(ctx, it, dir)
	case "oci":
		return f.openArtifact(ctx, it, dir)
	}
	return nil, fmt.Errorf("unknown type %q", it.kind)
}

// installAll goes in the order of the inventory, so that the result does not depend on which download was faster.
func (f *fetcher) installAll(ctx context.Context, items []*item) error {
	if err := os.MkdirAll(f.OutputPath, 0o777); err != nil {
		return err
	}
	unlock, err := dirlock.Lock(ctx, f.OutputPath)
	if err != nil {
		return err
	}
	defer unlock()
	for _, it := range items {
		if err := it.payload.install(ctx, it.output, it.force); err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return it.failed(fmt.Errorf("cannot write to %s: %w", it.text("output_path"), err))
		}
	}
	return nil
}

func (f *fetcher) report(it *item, done, total int64) {
	if f.Progress != nil {
		f.progressMu.Lock()
		defer f.progressMu.Unlock()
		f.Progress(it.name(), done, total)
	}
}

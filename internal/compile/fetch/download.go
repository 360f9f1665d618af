package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/retry"
	"github.com/purser-dev/purser/pkg/diag"
)

// How many sources are downloaded at a time.
const concurrency = 8

// A source is something that has been downloaded, or looked up, once for all the items that name it.
type source interface {
	resolution() lockfile.Resolution
	// payload returns the files of one item. dir is an empty folder for that item alone.
	payload(ctx context.Context, it *item, dir string) (*payload, error)
}

// downloadAll gives each item its payload.
func (s *state) downloadAll(ctx context.Context, items []*item, temp string) error {
	timeout := proc.Timeout{Variable: "PURSER_FETCH_TIMEOUT", Default: 10 * time.Minute}
	limit, err := timeout.Get()
	if err != nil {
		return err
	}
	groups := groupBySource(slices.DeleteFunc(slices.Clone(items), s.fromCache))
	problems := make([]error, len(groups))
	var workers errgroup.Group
	workers.SetLimit(concurrency)
	for i, group := range groups {
		workers.Go(func() error {
			limited, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			problems[i] = s.download(limited, group, temp)
			if problems[i] != nil && proc.Ended(limited) {
				problems[i] = group[0].failed(diag.Newf("it did not finish within %s", limit).WithHint(timeout.Hint()))
			}
			return nil
		})
	}
	_ = workers.Wait() // the errors are in problems, in the order of the inventory
	s.toCache(ctx, items)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(problems...)
}

// download serves the items of one source.
func (s *state) download(ctx context.Context, group []*item, temp string) error {
	s.report(group[0], 0, 0)
	var from source
	err := s.retry(ctx, temp, func(dir string) (err error) {
		from, err = s.open(ctx, group, dir)
		return err
	})
	if err != nil {
		return group[0].failed(err)
	}
	var problems []error
	for _, it := range group {
		err := s.take(ctx, from, it, temp)
		if err == nil && it.Type == "helm" {
			err = s.findUnlockedChart(ctx, it, temp)
		}
		if err != nil {
			problems = append(problems, it.failed(err))
		}
	}
	return errors.Join(problems...)
}

func (s *state) open(ctx context.Context, group []*item, dir string) (source, error) {
	switch it := group[0]; it.Type {
	case "git":
		return s.checkOut(ctx, group, dir)
	case "http":
		return s.get(ctx, it, dir)
	case "helm":
		return s.pullChart(ctx, it, dir)
	case "oci":
		return s.openArtifact(ctx, it, dir)
	default:
		return nil, fmt.Errorf("unknown type %q", it.Type)
	}
}

// take gives an item its files, and holds them against the lock.
func (f *Fetcher) take(ctx context.Context, from source, it *item, temp string) error {
	it.got = lockfile.Entry{Pin: it.Pin, Resolution: from.resolution()}
	if it.locked != nil && it.got.Resolved != it.locked.Resolved {
		return notAsLocked("it is " + it.got.Resolved + ", and was " + it.locked.Resolved)
	}
	err := f.retry(ctx, temp, func(dir string) (err error) {
		it.payload, err = from.payload(ctx, it, dir)
		return err
	})
	if err != nil {
		return err
	}
	if it.got.Files, err = it.payload.digests(); err != nil || it.locked == nil {
		return err
	}
	names := slices.Concat(slices.Collect(maps.Keys(it.got.Files)), slices.Collect(maps.Keys(it.locked.Files)))
	if names = slices.DeleteFunc(names, func(name string) bool { return it.got.Files[name] == it.locked.Files[name] }); len(names) > 0 {
		return notAsLocked(listFiles(names))
	}
	return nil
}

func notAsLocked(detail string) error {
	return diag.Newf("its content differs from what %s records", lockfile.Name).WithDetail(detail).
		WithHint("if you trust the new content, run `purser compile --force-fetch`")
}

// retry calls try with an empty folder, again and again while it fails in a way that may pass.
func (f *Fetcher) retry(ctx context.Context, temp string, try func(dir string) error) (err error) {
	_ = retry.Do(ctx, f.limits.attempts, f.limits.firstDelay, func() (bool, time.Duration) { // the last failure says more
		var dir string
		if dir, err = os.MkdirTemp(temp, ""); err == nil {
			err = try(dir)
		}
		wait, passing := mayPass(err)
		return passing, min(wait, f.limits.silence)
	})
	return err
}

func (f *Fetcher) report(it *item, done, total int64) {
	if f.Progress != nil {
		f.progressMu.Lock()
		defer f.progressMu.Unlock()
		f.Progress(it.name(), done, total)
	}
}

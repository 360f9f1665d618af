// Package fetch keeps the files of kapitan.dependencies as the inventory and purser.lock ask.
//
// Every source is downloaded into a temporary folder and checked there.
// The project changes only after all of them have succeeded.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Options says what to fetch, and where to.
type Options struct {
	Dir        string // the project folder, absolute: where a relative source starts, and the lock is
	OutputPath string // absolute: where a relative output_path starts
	CacheDir   string // purser's own; empty if there is none
	NoCache    bool   // download even what the cache holds
	Fetch      compile.Fetching
	FirstWins  bool // of two versions for one place, the first is used with a warning

	// Progress, if not nil, is told how many bytes of a source have arrived, one call at a time.
	// total is zero if it is unknown. source holds no credentials.
	Progress func(source string, done, total int64)
}

// Dependencies are the entries of kapitan.dependencies.
type Dependencies struct {
	Selected []settings.Dependency // of the targets that are compiled
	Partial  bool                  // there are other targets
	// All returns those of every target, and whether each target could be read. It is asked only if it matters.
	All func() (entries []settings.Dependency, complete bool)
}

// A Fetcher serves one compile, which reads its inventory again after files have changed.
type Fetcher struct {
	Options
	Warnings []*diag.Diagnostic

	limits     limits
	done       map[lockfile.Pin]bool
	absent     []*item
	progressMu sync.Mutex
}

// New returns a Fetcher.
func New(o Options) *Fetcher {
	return &Fetcher{Options: o, limits: defaultLimits(), done: map[lockfile.Pin]bool{}}
}

// Sync fetches what the options ask for and no earlier call has fetched, and updates the lock.
// It reports every source that fails.
func (f *Fetcher) Sync(ctx context.Context, dependencies Dependencies) (changed bool, err error) {
	items, _ := f.distinct(dependencies.Selected)
	wanted := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return f.Fetch == compile.FetchMarked && !it.force || f.done[it.Pin] })
	if len(wanted) == 0 && f.Fetch == compile.FetchMarked {
		return false, nil
	}
	unlock, err := dirlock.Lock(ctx, f.Dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	s, err := f.readState(files.NewTree(f.Dir).NewReader(""), dependencies, items) // afresh, now that no other run writes
	if err != nil {
		return false, err
	}
	var needed []*item
	for _, it := range wanted {
		f.done[it.Pin] = true
		if outside := f.checkOutput(it.output); outside != nil {
			err = errors.Join(err, it.failed(it.errorAt("output_path", "%w", outside).WithHint("write it relative to the project, such as vendor/lib")))
		} else if s.prepare(ctx, it) {
			needed = append(needed, it)
		}
	}
	if err != nil {
		return false, err
	}
	if changed, err = s.fetchAll(ctx, needed); err == nil && !changed && f.Fetch != compile.FetchMarked {
		s.dropUndeclared() // only now, since a fetched class may declare more
	}
	return changed, errors.Join(err, s.save())
}

// checkOutput keeps a fetch inside the project or the output path, wherever links lead.
func (f *Fetcher) checkOutput(output string) error {
	for _, dir := range []string{f.Dir, f.OutputPath} {
		if name, inside := files.Below(files.Resolve(dir), files.Resolve(output)); inside {
			if files.InGitFolder(name) {
				return errors.New("its output_path is inside .git")
			}
			return nil
		}
	}
	return errors.New("its output_path leads out of the project")
}

func (s *state) fetchAll(ctx context.Context, items []*item) (changed bool, err error) {
	if len(items) == 0 {
		return false, nil
	}
	area, err := stage.NewArea()
	if err != nil {
		return false, err
	}
	defer area.Close()
	temp, err := area.NewFolder()
	if err != nil {
		return false, err
	}
	defer temp.Close()
	defer func() {
		for _, it := range items {
			it.payload.close()
		}
	}()
	if err := s.downloadAll(ctx, items, temp.Dir); err != nil {
		return false, err
	}
	claimed := s.claims()
	for _, it := range items {
		err = errors.Join(err, it.checkInTheWay(claimed))
	}
	if err != nil {
		return false, err
	}
	// From here on nothing is cancelled, so that the files and the lock agree. The order is the inventory's.
	for _, it := range items {
		wrote, err := s.install(it)
		changed = changed || wrote
		if err != nil {
			return changed, it.failed(fmt.Errorf("cannot write to %s: %w", it.OutputPath, err))
		}
		s.Warnings = append(s.Warnings, it.warnings...)
	}
	return changed, nil
}

func (it *item) isUpgrade() bool {
	return slices.ContainsFunc(it.previous, func(old *lockfile.Entry) bool { return !maps.Equal(old.Files, it.got.Files) })
}

// checkInTheWay stops at a file that no fetch installed, if an upgrade would replace it, or if it would stay in the
// place of what a sha256 vouches for. A forced fetch only names it.
func (it *item) checkInTheWay(claimed map[string][]string) error {
	if !it.isUpgrade() && (it.force || it.SHA256 == "" || it.locked != nil) {
		return nil
	}
	var names []string
	for name, fresh := range it.got.Files {
		file := filepath.Join(it.output, name)
		installed := slices.ContainsFunc(it.previous, func(old *lockfile.Entry) bool { return old.OutputPath == it.OutputPath && old.Files[name] != "" })
		// A lock that was pulled lists the item's new files before they are there.
		shared := slices.ContainsFunc(claimed[file], func(digest string) bool { return digest != fresh })
		if now := digestOfFile(file); now != "" && now != fresh && !installed && !shared {
			names = append(names, path.Join(it.OutputPath, name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	if it.force {
		warning := it.warningf("the new version of %s replaces files that were added", it.OutputPath).WithDetail(listFiles(names))
		warning.Urgent, it.warnings = true, append(it.warnings, warning)
		return nil
	}
	return it.errorAt("output_path", "%s has other files under names that %s uses", it.OutputPath, it.name()).
		WithDetail(listFiles(names)).WithHint("move them away and fetch again, or replace them with `purser compile --force-fetch`")
}

// install puts an item's files in the place of those of its previous entries.
func (s *state) install(it *item) (changed bool, err error) {
	isNew := it.isUpgrade()
	change := installation{payload: it.payload, overwrite: it.force || isNew, fixed: []string{s.Dir, s.OutputPath}}
	var lost []string
	for _, old := range it.previous {
		gone, edited := s.leftovers(old, it)
		if old.OutputPath == it.OutputPath {
			change.remove, lost = append(change.remove, gone...), append(lost, edited...)
		} else if dir := s.outputOf(old); s.checkOutput(dir) == nil {
			removeFiles(dir, slices.DeleteFunc(gone, func(name string) bool { return slices.Contains(edited, name) }))
		}
	}
	if changed, err = change.apply(it.output); err != nil {
		return changed, err
	}
	for _, old := range it.previous {
		delete(s.lock, old.Key)
		delete(s.installed, old.Key)
	}
	s.lock[it.Key], s.installed[it.Key] = &it.got, &it.got
	if len(lost) > 0 && isNew {
		warning := it.warningf("the new version of %s replaces files that were edited", it.OutputPath).WithDetail(listFiles(lost))
		warning.Urgent = true
		it.warnings = append(it.warnings, warning)
	}
	return changed, nil
}

// leftovers returns the files of an old entry that no dependency has any more, and those that differ from both versions.
func (s *state) leftovers(old *lockfile.Entry, it *item) (gone, edited []string) {
	claimed := s.claims(append(slices.Clone(it.previous), &it.got)...)
	for _, name := range slices.Sorted(maps.Keys(old.Files)) {
		path := filepath.Join(s.outputOf(old), name)
		now, fresh := digestOfFile(path), ""
		if old.OutputPath == it.OutputPath {
			fresh = it.got.Files[name]
		}
		if now == "" || claimed[path] != nil || slices.ContainsFunc(strings.Split(name, "/"), files.IsPrecious) {
			continue
		}
		if fresh == "" {
			gone = append(gone, name)
		}
		known := func(e *lockfile.Entry) bool { return e.Files[name] == now }
		if now != fresh && !slices.ContainsFunc(it.previous, known) {
			edited = append(edited, name)
		}
	}
	return gone, edited
}

func listFiles(names []string) string {
	return stage.ListOf(slices.Compact(slices.Sorted(slices.Values(names))))
}

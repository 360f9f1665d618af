package diff

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
)

// lock is empty if there is none. A compile reports a damaged one.
func (s *side) lock() lockfile.Lock {
	text, _ := s.FS().ReadFile(s.Abs(lockfile.Name))
	lock, _ := lockfile.Parse(text)
	return lock
}

// folderOf returns where the work tree has the files of a dependency.
func (h history) folderOf(outputPath string) string {
	return files.Resolve(files.Abs(h.now.Abs(h.now.Options.OutputPath), outputPath))
}

// fetched tells the untracked files that a fetch brought, and that the revision needs as much as the work tree does.
func (h history) fetched(ctx context.Context, suspects []string) func(path string) bool {
	places := sync.OnceValue(func() map[string]bool {
		all, declared := map[string]bool{}, map[string]bool{}
		for key, entry := range h.now.lock() {
			declared[key.OutputPath] = true
			for name := range entry.Files {
				all[filepath.Join(h.folderOf(key.OutputPath), name)] = true
			}
		}
		for _, name := range suspects {
			if target, err := h.now.load(ctx, name); err == nil {
				for _, dependency := range target.Settings.Dependencies {
					declared[dependency.OutputPath] = true
				}
			}
		}
		for outputPath := range declared {
			if folder := h.folderOf(outputPath); !h.Has(folder) {
				all[folder] = true
			}
		}
		return all
	})
	return func(path string) bool {
		for project := files.Resolve(h.now.Dir()); path != project && path != filepath.Dir(path); path = filepath.Dir(path) {
			if places()[path] {
				return true
			}
		}
		return false
	}
}

// lostDependencies returns the output paths of those that changed and are not in git. Both sides ran with their new files.
func (h history) lostDependencies() []string {
	versions := [2]map[string]map[string]bool{{}, {}}
	note := func(side int, outputPath, version string) {
		if versions[side][outputPath] == nil {
			versions[side][outputPath] = map[string]bool{}
		}
		versions[side][outputPath][version] = true
	}
	locks := [2]lockfile.Lock{h.old.lock(), h.now.lock()}
	for side, lock := range locks {
		for key, entry := range lock {
			if len(locks[1-side]) > 0 {
				note(side, key.OutputPath, entry.Resolved+entry.Subdir+entry.Subpath)
			}
		}
		for _, p := range h.pairs {
			for _, dependency := range p.dependencies[side] {
				digest := host.DigestOf(dependency.Entry)
				note(side, dependency.OutputPath, string(digest[:]))
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(versions[0])), func(outputPath string) bool {
		now := versions[1][outputPath]
		return now == nil || maps.Equal(versions[0][outputPath], now) || h.Has(h.folderOf(outputPath))
	})
}

// noteLostDependencies counts each target that reads one as changed.
func (h history) noteLostDependencies(ctx context.Context) error {
	for _, outputPath := range h.lostDependencies() {
		readers, err := h.affectedBy(ctx, []string{h.folderOf(outputPath)})
		if err != nil {
			return err
		}
		for _, name := range readers {
			i := slices.IndexFunc(h.pairs, func(p *pair) bool { return p.name == name })
			if i < 0 {
				i, h.pairs = len(h.pairs), append(h.pairs, &pair{oldName: name, name: name})
			}
			h.pairs[i].differences = append(h.pairs[i].differences, compile.Difference{
				Kind: compile.Changed, Object: "dependency " + outputPath, Note: "git does not hold its old files, so what that does is not shown",
			})
		}
	}
	h.sortPairs()
	return nil
}

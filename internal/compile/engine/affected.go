package engine

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/inventory"
)

// AffectedBy returns the selected targets that read or looked for one of the files, and those whose
// reads cannot be known. It changes nothing, runs no other program and needs no ref's value.
func (p Project) AffectedBy(ctx context.Context, paths []string, options compile.Options) ([]string, error) {
	r := p.newRun(options, host.Survey)
	var affected []string
	err := r.withArea(func() error {
		jobs, err := r.prepare(ctx)
		if err != nil || len(paths) == 0 {
			return err
		}
		changed := changeSet{world: r.world}
		for _, file := range paths {
			changed.paths = append(changed.paths, r.world.Tree.Abs(file), resolveLinks(r.world.Tree.Abs(file)))
		}
		changed.paths = slices.Compact(changed.paths)
		// Preparing has read every target, also through links that lead out of the inventory's folder.
		inventoryReads := r.reader.Reads()
		inventoryReads[files.Read{Op: files.OpList, Path: r.world.Tree.Abs(r.world.InventoryPath)}] = files.Digest{}
		changed.touchesInventory = sync.OnceValue(func() bool { return changed.touchesReads(inventoryReads) })
		err = r.each(ctx, jobs, func(j *job) {
			j.skipped = j.loadErr == nil && !r.isAffected(ctx, j, changed)
			j.target = nil
		})
		if err == nil {
			affected = names(slices.DeleteFunc(jobs, func(j *job) bool { return j.skipped }))
		}
		return err
	})
	return affected, err
}

func (r *run) isAffected(ctx context.Context, j *job, changed changeSet) bool {
	target, err := r.load(j.name)
	if err != nil || changed.touchesTarget(target) {
		return true
	}
	outcome := r.world.Compile(ctx, target)
	if outcome.Err != nil || outcome.Untracked != "" || outcome.Forgiven {
		return true
	}
	return changed.touchesReads(outcome.Reads) || slices.ContainsFunc(outcome.Facts, changed.touchesFact)
}

// A changeSet is the files that changed, as absolute paths.
type changeSet struct {
	world *host.World
	paths []string

	touchesInventory func() bool
}

func (c changeSet) touchesTarget(target *inventory.Target) bool {
	return slices.ContainsFunc(c.paths, target.DependsOn)
}

// touchesReads also looks behind links, since version control names the file and not the link.
func (c changeSet) touchesReads(reads map[files.Read]files.Digest) bool {
	for read := range reads {
		resolved := files.Read{Op: read.Op, Path: resolveLinks(read.Path)}
		if slices.ContainsFunc(c.paths, read.Covers) || slices.ContainsFunc(c.paths, resolved.Covers) {
			return true
		}
	}
	return false
}

func (c changeSet) touchesFact(fact host.Fact) bool {
	switch fact.Kind {
	case host.FactTarget:
		target, err := c.world.Target(fact.Name)
		return err != nil || c.touchesTarget(target)
	case host.FactNames, host.FactTopics:
		return c.touchesInventory()
	default:
		return false
	}
}

// resolveLinks resolves as much of a path as exists.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveLinks(parent), filepath.Base(path))
	}
	return path
}

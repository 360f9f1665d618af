package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/compile"
)

// AffectedBy returns the selected targets that read or looked for one of the files, wrote one, or read the output of
// such a target, and those whose reads cannot be known. It changes nothing and needs no ref's value.
func (p Project) AffectedBy(ctx context.Context, paths []string, options compile.Options) (affected []string, err error) {
	_, err = p.withRun(options, input.Survey, nil, func(r *run) error {
		jobs, err := r.prepare(ctx)
		if err != nil || len(paths) == 0 {
			return err
		}
		changed := r.changeSet(paths)
		if !changed.Touch(files.Read{Op: files.OpContent, Path: p.SettingsFile}) {
			r.evaluate = changed.evaluate
			if err := r.runInOrder(ctx, jobs); err != nil {
				return err
			}
			changed.spread(ctx, jobs)
			jobs = where(jobs, (*job).isAffected)
		}
		affected = names(jobs)
		return nil
	})
	return affected, err
}

func (j *job) isAffected() bool { return j.touched || j.err != nil || j.loadErr != nil }

// A changeSet is the files that changed.
type changeSet struct {
	*files.Changes
	run   *run
	paths []string // absolute

	allExist         bool // and are plain files
	touchesRefs      bool // so it matters which tags are in a target's files
	touchesOutput    bool
	touchesInventory func() bool
	touchesTests     func() bool             // a resolver's tests for a file, which a job's sources leave out
	touchesNames     func() bool             // a target may have come or gone
	targetReads      func() []files.Read     // the loader's, in the folder of targets
	amongTargets     *once.Map[string, bool] // whether each path touches those
	others           *once.Map[string, bool] // whether each target that another reads is touched, and under "" whether any is
}

func (r *run) changeSet(paths []string) changeSet {
	tree, c := r.shared.Tree, changeSet{run: r, amongTargets: new(once.Map[string, bool]), others: new(once.Map[string, bool])}
	for _, path := range paths {
		c.paths = append(c.paths, tree.Abs(path))
		// Git writes a name with unusual characters as C does.
		if name, err := strconv.Unquote(path); err == nil && strings.HasPrefix(path, `"`) {
			c.paths = append(c.paths, tree.Abs(name))
		}
	}
	c.Changes = tree.Changes(c.paths)
	c.allExist = !slices.ContainsFunc(c.paths, func(path string) bool {
		info, err := tree.Lstat(path)
		return err != nil || !info.Mode().IsRegular()
	})
	c.touchesOutput = c.Below(r.shared.Published)
	c.touchesRefs = slices.ContainsFunc(r.shared.Refs.Sources(), c.Below)
	// Preparing has read every target, also through links that lead out of the inventory's folder.
	c.touchesInventory = sync.OnceValue(func() bool { return c.Below(r.shared.InventoryDir) || c.touchesReads(r.reader.Reads()) })
	c.touchesTests = sync.OnceValue(func() bool {
		return backend.HasResolvers(r.project.Inventory.Backend) &&
			slices.ContainsFunc(slices.Collect(maps.Keys(r.reader.Reads())), func(read files.Read) bool { return read.Op == files.OpSize && c.Touch(read) })
	})
	c.targetReads = sync.OnceValue(func() []files.Read {
		inv, err := r.shared.Inventory()
		return slices.DeleteFunc(slices.Collect(maps.Keys(r.reader.Reads())), func(read files.Read) bool {
			return err == nil && !read.Within(inv.TargetsDir())
		})
	})
	c.touchesNames = sync.OnceValue(func() bool { return slices.ContainsFunc(c.targetReads(), c.Touch) })
	return c
}

// evaluate runs the programs whose reads are declared only if what they write can matter.
func (c changeSet) evaluate(ctx context.Context, j *job, task host.Job) host.Outcome {
	if j.touched = c.touchesSources(j, task) || c.Below(filepath.Join(c.run.shared.Published, j.folder)) && j.hasSteps; j.touched && !j.writesProject() {
		j.incomplete = true
		return host.Outcome{}
	}
	edited := j.touched // it runs all the same, since its readers follow from what it writes
	if recorded, known := c.run.skipper.survey(ctx, j, task, c.touchesRefs); known {
		j.touched = edited || c.touchesOutcome(ctx, recorded)
		return recorded
	}
	task.Frugal = !j.writesProject()
	outcome := c.run.shared.Compile(ctx, task)
	j.touched = c.touchesOutcome(ctx, outcome)
	if !j.touched && task.Frugal && outcome.Spared && (outcome.Blind || outcome.Err != nil || c.touchesRefs) {
		task.Frugal = false
		if full := c.run.shared.Compile(ctx, task); full.Err == nil {
			outcome, j.touched = full, c.touchesOutcome(ctx, full)
		}
	}
	j.touched, j.incomplete, outcome.Retry = j.touched || edited || outcome.Blind, outcome.Spared, nil
	return outcome
}

// touchesSources resolves the target only if a file came or went that it may have looked for.
func (c changeSet) touchesSources(j *job, task host.Job) bool {
	if j.sources != nil && (c.allExist || !c.touchesInventory()) && !c.touchesTests() {
		return slices.ContainsFunc(j.sources, func(path string) bool { return c.Touch(files.Read{Op: files.OpContent, Path: path}) })
	}
	target, err := task.Load()
	return err != nil || target.DependsOn(c.paths...)
}

func (c changeSet) touchesOutcome(ctx context.Context, o host.Outcome) bool {
	return o.Unsure != "" || c.touchesReads(o.Reads) || slices.ContainsFunc(slices.Collect(maps.Keys(o.Project)), c.Below) ||
		slices.ContainsFunc(o.Questions, func(q cache.Question) bool { return c.touchesQuestion(ctx, q) }) ||
		c.touchesOutput && slices.ContainsFunc(o.Files, func(file stage.File) bool {
			return !file.Mode.IsDir() && c.Below(filepath.Join(c.run.shared.Published, file.Name))
		})
}

func (c changeSet) touchesReads(reads map[files.Read]files.Digest) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(reads)), c.Touch)
}

func (c changeSet) touchesQuestion(ctx context.Context, q cache.Question) bool {
	switch {
	case q.IsOwn():
		return false
	case q.Kind == cache.Document:
		return c.touchesTarget(ctx, q.Name)
	case q.Kind == cache.Documents || q.Kind == cache.Topics:
		return c.touchesNames() || c.touchesInventory() && c.touchesAnyTarget(ctx)
	case q.Kind == cache.Installed:
		return slices.ContainsFunc(q.Parts(), func(path string) bool { return c.Touch(files.Read{Op: files.OpSize, Path: path}) })
	}
	return q.Kind == cache.Names && c.touchesNames() && (q.Name == "" || slices.ContainsFunc(c.paths, c.mayMakeTarget(q.Name)))
}

// mayMakeTarget returns a test of whether a path may be the file of that target, or a link to its folder.
func (c changeSet) mayMakeTarget(name string) func(path string) bool {
	return func(path string) bool {
		ext := filepath.Ext(path)
		fits := ext != ".yml" && ext != ".yaml" || strings.HasSuffix("."+name, "."+strings.TrimSuffix(filepath.Base(path), ext))
		return fits && c.amongTargets.Value(path, func() bool {
			return slices.ContainsFunc(c.targetReads(), c.run.shared.Tree.Changes([]string{path}).Touch)
		})
	}
}

func (c changeSet) touchesTarget(ctx context.Context, name string) bool {
	return c.others.Value(name, func() bool {
		target, err := c.run.shared.Target(ctx, name)
		return err != nil || target.DependsOn(c.paths...)
	})
}

func (c changeSet) touchesAnyTarget(ctx context.Context) bool {
	return c.others.Value("", func() bool {
		inv, err := c.run.shared.Inventory()
		return err != nil || slices.ContainsFunc(inv.Names(), func(name string) bool { return c.touchesTarget(ctx, name) })
	})
}

// spread marks the targets that read the output of affected ones, also of those that are not selected.
func (c changeSet) spread(ctx context.Context, jobs []*job) {
	r := c.run
	if !slices.ContainsFunc(jobs, func(j *job) bool { return len(j.outputReads)+len(j.otherReads) > 0 && !j.isAffected() }) {
		return
	}
	folders := r.otherFolders(ctx) // nothing is known of them
	followed := map[*job]bool{}
	for more := true; more; {
		more = false
		for _, j := range where(jobs, (*job).isAffected) {
			if j.writesProject() && !followed[j] {
				followed[j], more = true, r.markReaders(j, jobs) || more
			}
			folders = append(folders, j.folder)
			for _, file := range j.files {
				if j.isOutside(file) && !file.Mode.IsDir() {
					folders = append(folders, file.Name)
				}
			}
		}
		folders = slices.Compact(slices.Sorted(slices.Values(folders)))
		for _, j := range jobs {
			for read := range j.outputReads {
				if !j.isAffected() && slices.ContainsFunc(folders, func(folder string) bool { return read.Covers(filepath.Join(r.shared.Published, folder)) }) {
					j.touched, more = true, true
				}
			}
		}
	}
}

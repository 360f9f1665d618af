package engine

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Nothing declares which targets read the output of others. So all run once, and then those
// that would read something else in the new compiled/, or in the project, run again, seeing that, until none would.

// runInOrder runs the jobs until each has seen the final output of the others.
func (r *run) runInOrder(ctx context.Context, jobs []*job) error {
	for pending, round := jobs, 0; len(pending) > 0; round++ {
		if err := r.runUntilRefsExist(ctx, pending, jobs); err != nil {
			return err
		}
		project := r.shareProject(jobs)
		r.findProjectReads(jobs, project)
		readers := where(jobs, func(j *job) bool { return j.waiting || len(j.outputReads) > 0 })
		if len(readers) == 0 {
			break
		}
		upcoming := r.foresee(ctx, jobs)
		grew := slices.ContainsFunc(pending, func(j *job) bool { return j.err == nil })
		pending = where(readers, func(j *job) bool {
			// A program that is behind runs again after publishing, unless its failure would prevent that.
			return j.waiting || (!j.behind || j.err != nil && grew) && r.sawOtherOutput(j)
		})
		for spread := true; spread; {
			spread = len(where(readers, func(j *job) bool { return r.inheritSecrecy(j, upcoming, project) })) > 0
		}
		if round > len(readers) {
			for _, j := range pending {
				r.warn(j, diag.Warningf(diag.Pos{}, "its output changes with every compile, since it reads output that is made from its own"))
			}
			break
		}
	}
	for _, j := range jobs {
		r.keepReads(j.outputReads)
		r.keepReads(j.otherReads)
	}
	r.warnOfRivals(jobs)
	r.hideSkippedValues(ctx, jobs)
	return nil
}

// hideSkippedValues keeps the env values in the files of skipped targets, which this run has not met, out of their readers' errors.
func (r *run) hideSkippedValues(ctx context.Context, jobs []*job) {
	failed := where(jobs, func(j *job) bool { return j.err != nil && len(j.outputReads) > 0 })
	if len(failed) == 0 {
		return
	}
	refs := r.shared.Refs
	for _, j := range where(jobs, func(j *job) bool { return j.skipped }) {
		refs.NewSession(value.Value{}, r.shared.Tree.NewReader("")).HideEnv(ctx, j.env)
	}
	for _, j := range failed {
		j.err = diag.Map(j.err, func(d *diag.Diagnostic) {
			d.Message, d.Detail, d.Hint = refs.Redact(d.Message), refs.Redact(d.Detail), refs.Redact(d.Hint)
		})
	}
}

// runUntilRefsExist makes the order of tags not matter: one may name a ref that a later one generated.
func (r *run) runUntilRefsExist(ctx context.Context, pending, jobs []*job) error {
	for len(pending) > 0 {
		r.done = len(jobs) - len(pending)
		if err := r.writersFirst(ctx, pending, jobs, func(j *job) { r.runJob(ctx, j, len(jobs)) }); err != nil {
			return err
		}
		pending = where(pending, func(j *job) bool { return j.retry != nil && j.retry() })
	}
	return nil
}

func where(jobs []*job, chosen func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !chosen(j) })
}

// readsOutput reports whether a job did so last time. It then waits for the others, which spares it a run.
func (r *run) readsOutput(past *cache.Record) bool {
	return slices.ContainsFunc(past.Steps, func(step cache.Step) bool {
		return slices.ContainsFunc(step.Reads, func(read cache.Read) bool { return read.Within(r.shared.Published) })
	})
}

func (r *run) sawOtherOutput(j *job) bool {
	for read, answer := range j.outputReads {
		if r.shared.View().Current(read) != answer {
			return true
		}
	}
	return false
}

// foresee shows steps the files that the jobs have so far. The folder of one that has not finished stays as it is.
func (r *run) foresee(ctx context.Context, jobs []*job) map[string]stage.File {
	upcoming := map[string]stage.File{}
	var unfinished []string
	for _, j := range jobs {
		if j.waiting || j.incomplete || j.err != nil || j.loadErr != nil {
			unfinished = append(unfinished, j.folder)
			continue
		}
		for _, file := range j.files {
			if !r.partial || !j.isOutside(file) {
				upcoming[file.Name] = file
			}
		}
	}
	publication := r.replacement(ctx, jobs)
	publication.Files = upcoming
	gone := map[string]bool{}
	for _, name := range publication.Stale() {
		if !slices.ContainsFunc(unfinished, func(folder string) bool { return stage.Within(name, folder) || stage.Within(folder, name) }) {
			gone[filepath.Join(r.shared.Published, name)] = true
		}
	}
	overlay := files.NewOverlay(r.project.FS, func(path string) bool { return gone[path] })
	for _, name := range slices.Sorted(maps.Keys(upcoming)) {
		source := ""
		if file := upcoming[name]; !file.Mode.IsDir() {
			source = r.pathOf(file)
		}
		overlay.Put(filepath.Join(r.shared.Published, name), source)
	}
	r.shared.Foresee(overlay, upcoming)
	return upcoming
}

// inheritSecrecy passes on what a file on the disk does not show: that it holds a revealed value, and whose.
// It reports whether that is news for some file, whose readers must then inherit it too.
func (r *run) inheritSecrecy(j *job, upcoming map[string]stage.File, project host.ProjectFiles) (news bool) {
	var read stage.Secrecy
	for look, answer := range j.outputReads {
		name, _ := files.Below(r.shared.Published, look.Path)
		switch file, known := upcoming[filepath.ToSlash(name)]; {
		case look.Op != files.OpContent || answer == (files.Digest{}):
		case !look.Within(r.shared.Published):
			read = read.Join(project[files.Follow(look.Path, nil)].Secrecy)
		default:
			read = read.Join(file.Secrecy)
			read.Revealed = read.Revealed || !known
		}
	}
	for path, file := range j.project {
		if read.Revealed && !file.Revealed {
			file.Revealed, news = true, true
			j.project[path], project[path] = file, file
		}
	}
	const othersMay = 0o077
	for i := range j.files {
		file, inherited := &j.files[i], stage.Secrecy{Revealed: read.Revealed}
		if file.Mode.IsDir() {
			continue
		}
		if file.Mode&othersMay == 0 {
			inherited = read
		}
		before := file.Secrecy
		if file.Secrecy = before.Join(inherited); !reflect.DeepEqual(file.Secrecy, before) {
			upcoming[file.Name], news = *file, true
		}
	}
	return news
}

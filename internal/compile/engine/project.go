package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// What a target writes to an absolute output_path in the project is output too, and has readers as compiled/ does.

func (j *job) writesProject() bool { return len(j.places) > 0 }

// writersFirst spares most readers a second run, and serves those whose reads are unknown.
func (r *run) writersFirst(ctx context.Context, pending, jobs []*job, work func(*job)) error {
	if r.shared.ProjectWriters == 0 {
		return r.each(ctx, pending, work)
	}
	if err := r.each(ctx, where(pending, (*job).writesProject), work); err != nil {
		return err
	}
	r.shareProject(jobs)
	return r.each(ctx, where(pending, func(j *job) bool { return !j.writesProject() }), work)
}

// shareProject shows steps what the jobs have written into the project so far.
func (r *run) shareProject(jobs []*job) host.ProjectFiles {
	if r.shared.ProjectWriters == 0 {
		return nil
	}
	project := host.ProjectFiles{}
	for _, j := range jobs {
		maps.Copy(project, j.project)
	}
	r.shared.Share(project)
	return project
}

func (r *run) changesOf(project host.ProjectFiles) *files.Changes {
	return r.shared.Tree.Changes(slices.Collect(maps.Keys(project)))
}

// findProjectReads counts the reads of what other jobs wrote as reads of output. A job sees its own version of a file.
func (r *run) findProjectReads(jobs []*job, project host.ProjectFiles) {
	if len(project) == 0 {
		return
	}
	all := r.changesOf(project)
	for _, j := range where(jobs, func(j *job) bool { return len(j.project) < len(project) }) {
		own := r.changesOf(j.project)
		j.takeOutputReads(func(read files.Read) bool {
			return all.Touch(read) && (!own.Touch(read) || j.seesOthers(read, project))
		})
	}
}

func (j *job) seesOthers(read files.Read, project host.ProjectFiles) bool {
	read.Path = files.Follow(read.Path, nil)
	if _, own := j.project[read.Path]; own {
		return false
	}
	for path := range project {
		if _, own := j.project[path]; !own && read.Covers(path) {
			return true
		}
	}
	return false
}

// warnOfRivals tells a reader that its output depends on which of two writers came last.
func (r *run) warnOfRivals(jobs []*job) {
	first, rivals := map[string]*job{}, map[string]*job{}
	for _, j := range jobs {
		for path, file := range j.project {
			if earlier := first[path]; earlier == nil {
				first[path] = j
			} else if earlier.project[path].Digest != file.Digest {
				rivals[path] = j
			}
		}
	}
	if len(rivals) == 0 {
		return
	}
	for _, j := range jobs {
		for read := range j.outputReads {
			if path := files.Follow(read.Path, nil); rivals[path] != nil {
				r.warn(j, diag.Warningf(diag.Pos{}, "it reads %s, which the targets %s and %s write with different content",
					r.shared.Tree.Display(read.Path), first[path].name, rivals[path].name).WithHint("give each an output_path of its own"))
			}
		}
	}
}

// markReaders marks the jobs that read what an affected one writes into the project, and reports whether there are any.
func (r *run) markReaders(writer *job, jobs []*job) (found bool) {
	written, unsure := r.changesOf(writer.project), writer.incomplete || writer.err != nil
	for _, j := range where(jobs, func(j *job) bool { return !j.isAffected() }) {
		for read := range j.outputReads {
			j.touched = j.touched || written.Touch(read)
		}
		for read := range j.otherReads {
			j.touched = j.touched || unsure && slices.ContainsFunc(writer.places, read.Within)
		}
		found = found || j.touched
	}
	return found
}

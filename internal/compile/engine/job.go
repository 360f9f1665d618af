package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A cancelled run waits this long for its targets to stop their programs.
const cancelGrace = 500 * time.Millisecond

// A job is one target on its way through a run.
type job struct {
	name string

	// From the inventory.
	target            *loader.Target // nil unless it is being kept for its turn
	loadErr           error
	matches           bool // it carries the labels
	folder            string
	sources           []string // its files, if they are known
	hasSteps          bool
	places            []string // the folders in the project that it writes into
	digest            files.Digest
	dependencies      []settings.Dependency
	inventoryWarnings []*diag.Diagnostic

	// From its turn.
	err         error
	skipped     bool
	files       []stage.File
	project     host.ProjectFiles
	warnings    []*diag.Diagnostic
	env         []session.EnvValue
	missingRefs []string
	unmatched   []stage.Unmatched
	retry       func() bool

	// For the order of targets that read the output of others.
	outputReads map[files.Read]files.Digest
	otherReads  map[files.Read]files.Digest // kept only while a target may write what they looked at
	turns       int
	waiting     bool // it has not run yet
	behind      bool // one of its programs read a file on the disk that this run replaces

	// From a survey.
	touched    bool
	incomplete bool // some of its files were not made

	reach Reach // from a preview
}

func (j *job) failures() []error {
	var all []error
	for _, err := range []error{j.loadErr, j.err} {
		for _, d := range diag.All(err) {
			d.Targets = []string{j.name}
			all = append(all, d)
		}
	}
	return all
}

// each calls work for the jobs in order, several at once. After an error the jobs must not be read.
func (r *run) each(ctx context.Context, jobs []*job, work func(*job)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(r.options.workers(), len(jobs)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(jobs) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				r.guard(jobs[i], work)
			}
		})
	}
	finished := make(chan struct{})
	go func() {
		workers.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-ctx.Done():
		select {
		case <-finished:
		case <-time.After(cancelGrace):
		}
	}
	return context.Cause(ctx)
}

// guard turns a bug into a failed target, so that the run still cleans up.
func (r *run) guard(j *job, work func(*job)) {
	defer func() {
		if fault := recover(); fault != nil {
			j.retry = nil
			message := r.shared.Refs.Redact(fmt.Sprint("internal error: ", fault))
			j.err = &diag.Diagnostic{Message: message, Detail: string(debug.Stack()), Hint: "this is a bug in purser; please report it"}
		}
	}()
	work(j)
}

func (r *run) runJob(ctx context.Context, j *job, total int) {
	if j.loadErr != nil {
		return
	}
	start, task := time.Now(), r.task(ctx, j)
	var reason string
	task.Past, reason = r.skipper.load(j)
	j.turns++
	if j.waiting = j.turns == 1 && task.Past != nil && r.readsOutput(task.Past); j.waiting {
		return
	}
	var outcome host.Outcome
	switch {
	case j.retry != nil && j.retry():
		reason = "a ref that it needs was generated later"
	case j.outputReads != nil:
		reason = "the output that it reads changed"
	case task.Past != nil:
		outcome, reason = r.skipper.recall(ctx, j, task)
	}
	if j.skipped = reason == ""; !j.skipped {
		outcome = r.evaluate(ctx, j, task)
		r.skipper.remember(task, outcome)
	}
	r.take(j, outcome)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done++; r.options.OnTarget != nil && !r.over {
		r.options.OnTarget(compile.Progress{Target: j.name, Reason: reason, StepsSkipped: outcome.Replayed, Took: time.Since(start), Done: r.done, Total: total})
	}
}

// task hands the job's target over, so that it is freed after its turn.
func (r *run) task(ctx context.Context, j *job) host.Job {
	kept := j.target
	j.target = nil
	return host.Job{Name: j.name, Digest: j.digest, Load: sync.OnceValues(func() (*loader.Target, error) {
		if kept != nil {
			return kept, nil
		}
		return r.shared.Load(ctx, j.name)
	})}
}

func (r *run) take(j *job, o host.Outcome) {
	j.err, j.files, j.warnings, j.env, j.missingRefs, j.retry = o.Err, o.Files, o.Warnings, o.Env, o.MissingRefs, o.Retry
	j.behind, j.unmatched, j.project, j.outputReads, j.otherReads = o.Behind, o.Unmatched, o.Project, nil, o.Reads
	j.takeOutputReads(func(read files.Read) bool { return read.Within(r.shared.Published) })
	if r.shared.ProjectWriters == 0 {
		r.keepReads(j.otherReads)
		j.otherReads = nil
	}
}

func (j *job) takeOutputReads(isOutput func(files.Read) bool) {
	for read, answer := range j.otherReads {
		if isOutput(read) {
			if j.outputReads == nil {
				j.outputReads = map[files.Read]files.Digest{}
			}
			j.outputReads[read] = answer
			delete(j.otherReads, read)
		}
	}
}

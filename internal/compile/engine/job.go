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
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// A cancelled run waits this long for its targets to stop their programs. A Jsonnet evaluation cannot be stopped.
const cancelGrace = 500 * time.Millisecond

// A job is one target on its way through a run.
type job struct {
	name string

	// From the inventory.
	target            *inventory.Target // nil unless it is being kept for its turn
	loadErr           error
	matches           bool // it carries the labels
	folder            string
	folderPos         diag.Pos
	hasSteps          bool
	digest            files.Digest
	dependencies      []value.Value
	inventoryWarnings []*diag.Diagnostic

	// From its turn.
	err         error
	skipped     bool
	files       []stage.File
	warnings    []*diag.Diagnostic
	missingRefs []string
	retry       func() bool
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
			message := r.world.Refs.Redact(fmt.Sprint("internal error: ", fault))
			j.err = &diag.Diagnostic{Message: message, Detail: string(debug.Stack()), Hint: "this is a bug in purser; please report it"}
		}
	}()
	work(j)
}

func (r *run) runJob(ctx context.Context, j *job, memory *memory, total int) {
	if j.loadErr != nil {
		return
	}
	start := time.Now()
	reason := "a ref that it needs was generated later"
	if j.retry == nil {
		reason = memory.recall(j)
	}
	if reason != "" {
		outcome := r.evaluate(ctx, j)
		j.err, j.files, j.warnings, j.missingRefs, j.retry = outcome.Err, outcome.Files, outcome.Warnings, outcome.MissingRefs, outcome.Retry
		r.keepReads(outcome.Reads)
		memory.remember(j, outcome)
	}
	j.target = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done++; r.options.OnTarget != nil && !r.over {
		r.options.OnTarget(compile.Progress{Target: j.name, Reason: reason, Took: time.Since(start), Done: r.done, Total: total})
	}
}

func (r *run) evaluate(ctx context.Context, j *job) host.Outcome {
	if j.target == nil {
		var err error
		if j.target, err = r.load(j.name); err != nil {
			return host.Outcome{Err: err}
		}
		j.digest = host.DigestOf(j.target.Document) // a program may have changed the inventory meanwhile
	}
	return r.world.Compile(ctx, j.target)
}

func (r *run) load(name string) (*inventory.Target, error) {
	inv, err := r.world.Inventory()
	if err != nil {
		return nil, err
	}
	return inv.Load(context.TODO(), name)
}

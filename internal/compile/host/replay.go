package host

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

// A step's output is a function of the build, the options, its key, the answers to its reads and what it saw of earlier
// steps' files. If all of those are as in its record, it would write the recorded files again.

// errStartOver ends a target in which a step must run that relies on the state of one that was skipped.
var errStartOver = errors.New("the target must start over")

// Stale returns why some step of a job with a record must run, or "" if none must.
func (c *Compilation) Stale(ctx context.Context, job Job) string {
	if job.Past.Document != job.Digest {
		target, err := job.Load()
		sameKey := func(key files.Digest, past cache.Step) bool { return key == past.Key }
		if err != nil || !slices.EqualFunc(stepKeys(c.Inputs, target), job.Past.Steps, sameKey) {
			return "its inventory changed"
		}
	}
	for i := range job.Past.Steps {
		if reason := c.staleStep(ctx, job, c.view, &job.Past.Steps[i]); reason != "" {
			return reason
		}
	}
	return ""
}

func (c *Compilation) staleStep(ctx context.Context, job Job, tree *files.Tree, past *cache.Step) (reason string) {
	if past.Always != "" {
		return past.Always
	}
	for _, read := range past.Reads {
		if tree.Current(read.Read) != read.Digest {
			return tree.Display(read.Path) + " changed"
		}
	}
	for _, fact := range past.Facts {
		known := fact.IsOwn() && fact.Kind != cache.Positions && job.Past.Document == job.Digest
		if !known && c.answer(ctx, job, fact.Question) != fact.Digest {
			return fact.String() + " changed"
		}
	}
	return ""
}

// freshRecord returns a record that can stand in for s, unless earlier steps' files have changed.
func (h *host) freshRecord(ctx context.Context, s *step) *cache.Step {
	if h.job.Past == nil {
		return nil
	}
	for i := range h.job.Past.Steps {
		if past := &h.job.Past.Steps[i]; past.Key == s.record.Key && past.Writes != nil && h.shared.staleStep(ctx, h.job, h.tree, past) == "" {
			return past
		}
	}
	return nil
}

// replay stages the running step's files from its record, if that is sound.
func (h *host) replay(ctx context.Context) (replayed bool, err error) {
	s := h.step
	if h.rerun[s.Type] {
		return false, nil
	}
	if past := h.freshRecord(ctx, s); past != nil && h.restore(past.Writes) {
		s.record, s.replayed = *past, true
		h.outcome.Replayed++
		s.session.HideEnv(ctx, past.Env)
		return true, nil
	}
	if s.has(input.KeepsState) {
		h.rerun[s.Type] = true
		if slices.ContainsFunc(h.steps, func(earlier *step) bool { return earlier.Type == s.Type }) {
			return false, errStartOver
		}
	}
	return false, nil
}

// restore stages all the files or none.
func (h *host) restore(writes *cache.Writes) bool {
	s := h.step
	for _, read := range writes.Staged {
		if s.reader.Answer(s.reader.InScratch(read.Read)) != read.Digest {
			return false
		}
	}
	ok := true
	for i := 0; ok && i < len(writes.Published); i++ {
		ok = h.restorePublished(h.job.Past.Outputs[writes.Published[i]])
	}
	for i := 0; ok && i < len(writes.Unpublished); i++ {
		file := writes.Unpublished[i]
		ok = h.restoreFile(file.Name, file.Mode, func() error { return h.staging.Write(file.Name, file.Data, stage.Mode{Exact: file.Mode}) })
	}
	if !ok {
		for _, name := range s.written {
			if h.staging.Has(name) {
				_ = h.staging.Remove(name) // the step writes it again, or reports why it cannot
				delete(h.writers, name)
			}
		}
		s.written = nil
	}
	return ok
}

func (h *host) restorePublished(o cache.Output) bool {
	name := stage.Compiled + "/" + o.Name
	if o.Label != "" { // a value is in its name, which only that of the output folder gives back
		rest, below := strings.CutPrefix(stage.Compiled+"/"+o.Label, h.step.dir.label)
		if name = h.step.dir.name + rest; !below || cache.NameDigest(strings.TrimPrefix(name, stage.Compiled+"/")) != o.Name {
			return false
		}
	}
	h.secrecy = h.secrecy.Join(o.Secrecy)
	copied := h.restoreFile(name, o.Mode, func() error {
		published, err := os.Open(filepath.Join(filepath.Dir(h.shared.Published), name))
		if err != nil {
			return err
		}
		defer published.Close()
		return h.staging.Copy(name, published, stage.Mode{Exact: o.Mode, Secrecy: o.Secrecy})
	})
	file, _ := h.staging.File(name)
	return copied && file.Digest == o.Digest
}

// restoreFile leaves a clash with an earlier step to the step itself, which warns of it.
func (h *host) restoreFile(name string, mode fs.FileMode, write func() error) bool {
	if h.staging.Has(name) {
		return false
	}
	h.step.written = append(h.step.written, name)
	if mode.IsDir() {
		return h.staging.Mkdir(name) == nil
	}
	h.writers[name] = writer{step: h.step.number}
	return write() == nil
}

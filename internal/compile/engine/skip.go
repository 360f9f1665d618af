package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

// A skipper decides which targets can be skipped whole: those in which no step must run, if compiled/ holds their output.
type skipper struct {
	run                    *run
	jobs                   []*job       // once they are selected
	store                  *cache.Store // nil if nothing is skipped
	off                    string       // and why
	build, options, search files.Digest

	published func() *stage.Snapshot   // the part of compiled/ that the run replaces
	looked    *stage.Snapshot          // that, if any job has asked
	byDigest  func() map[string]string // its names, for those that records may not hold
}

func (r *run) newSkipper() *skipper {
	s := &skipper{run: r, off: "there is no cache folder", options: r.optionsDigest(), search: r.searchDigest()}
	dir := r.shared.CacheDir
	if r.options.NoCache {
		s.off = "the cache is off"
	}
	// Opening may make the key, which a run that changes nothing has no need of.
	if _, err := os.Stat(dir); dir == "" || err != nil && r.shared.Mode != input.Build {
		return s
	}
	var err error
	if s.build, err = cache.ThisBuild(); err == nil {
		s.store, _ = cache.Open(dir, r.project.Dir, r.shared.Published) // without a store every target runs
	}
	s.published = sync.OnceValue(func() *stage.Snapshot {
		s.looked = stage.Look(r.shared.Published, r.folders(s.jobs), s.store.Path("published"))
		return s.looked
	})
	s.byDigest = sync.OnceValue(func() map[string]string {
		names := map[string]string{}
		for name := range s.published().Listing {
			names[cache.NameDigest(name)] = name
		}
		return names
	})
	return s
}

// optionsDigest covers every setting that can change a target's output.
func (r *run) optionsDigest() files.Digest {
	c := r.shared
	return sha256.Sum256(fmt.Appendf(nil, "%v %q %q %q %#v %#v %v %q %q",
		c.JsonnetAsCPP, c.SearchFlag, c.FilterFile, c.PythonRequirements, c.YAML, c.JSON, c.Area.Allowed, c.InventoryDir, c.Refs.Key()))
}

func (r *run) searchDigest() files.Digest {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q", r.shared.SearchFlag, r.shared.FilterFile, r.shared.InventoryDir))
}

// survey returns what a survey of the job would find, if its record and its output still hold.
// Unless allTags is set, it leaves out the files of refs that a compile has no need to read.
func (s *skipper) survey(ctx context.Context, j *job, task host.Job, allTags bool) (o host.Outcome, known bool) {
	if s.store == nil {
		return o, false
	}
	past := s.store.Load(task.Name)
	if task.Past = past; past == nil || past.Build != s.build || past.Search != s.search ||
		slices.ContainsFunc(past.Steps, func(step cache.Step) bool { return step.Computes }) {
		return o, false
	}
	o, reason := s.recall(ctx, j, task)
	if reason != "" {
		return o, false
	}
	for _, step := range past.Steps {
		for _, fact := range step.Facts {
			o.Questions = append(o.Questions, fact.Question)
		}
	}
	if !allTags && !slices.ContainsFunc(past.Steps, func(step cache.Step) bool { return step.Verbatim }) {
		return o, true
	}
	refs, err := s.run.shared.RefsOf(ctx, o.Files)
	maps.Copy(o.Reads, refs)
	return o, err == nil
}

// load returns the job's record if it holds for this build and these options, or else why there is none.
func (s *skipper) load(j *job) (past *cache.Record, reason string) {
	if s.store == nil || s.run.shared.Mode == input.Survey {
		return nil, s.off
	}
	switch past = s.store.Load(j.name); {
	case past == nil:
		return nil, "there is no record of an earlier run"
	case past.Build != s.build:
		return nil, "purser is another build"
	case past.Options != s.options:
		return nil, "the options changed"
	}
	return past, ""
}

// recall returns what a job with a record gave, or why it must run.
func (s *skipper) recall(ctx context.Context, j *job, task host.Job) (o host.Outcome, reason string) {
	past := task.Past
	if reason = s.run.shared.Stale(ctx, task); reason != "" {
		return o, reason
	}
	if o.Files, reason = s.findOutput(j, past); reason != "" {
		return o, reason
	}
	o.Reads = map[files.Read]files.Digest{}
	for _, step := range past.Steps {
		for _, file := range step.Project {
			o.AddProjectFile(host.ProjectFile{Output: file})
		}
		o.Warnings, o.Env = append(o.Warnings, step.Warnings...), append(o.Env, step.Env...)
		o.Unmatched = append(o.Unmatched, step.Unmatched...)
		for _, read := range step.Reads {
			o.Reads[read.Read] = read.Digest
		}
	}
	if past.Document != task.Digest { // so that the next run need not look at its parts again
		o.Steps = past.Steps
		s.remember(task, o)
	}
	return o, ""
}

func (s *skipper) findOutput(j *job, past *cache.Record) (found []stage.File, reason string) {
	found = make([]stage.File, len(past.Outputs))
	for i, output := range past.Outputs {
		name := output.Name
		if output.Label != "" {
			name = s.byDigest()[name]
		}
		var same bool
		switch found[i], same = s.published().Keep(output.Named(name)); {
		case name != "" && s.run.partial && j.isOutside(found[i]):
			return nil, "it writes outside its folder"
		case s.published().Listing[name] == nil:
			return nil, "some of its output is missing"
		case !same:
			return nil, stage.Compiled + "/" + found[i].Shown() + " changed"
		}
	}
	return found, ""
}

// remember saves a record before anything is published. That is safe, since its use checks what compiled/ holds.
func (s *skipper) remember(task host.Job, outcome host.Outcome) {
	if s.store == nil || outcome.Err != nil || s.run.shared.Mode != input.Build {
		return
	}
	r := &cache.Record{Build: s.build, Options: s.options, Search: s.search, Document: task.Digest, Steps: outcome.Steps}
	for _, file := range outcome.Files {
		r.Outputs = append(r.Outputs, cache.OutputOf(file))
	}
	s.store.Save(task.Name, r)
}

func (s *skipper) prune() {
	if inv, err := s.run.shared.Inventory(); err == nil && s.store != nil && s.run.shared.Mode == input.Build {
		s.store.Prune(inv.Names(), s.run.partial)
		if s.looked != nil {
			s.looked.Save()
		}
	}
}

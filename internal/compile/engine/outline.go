package engine

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
)

// An outline spares a run over all targets from resolving those whose inventory files are unchanged.
//
// Without resolvers, a target's document is a function of the build, the inventory's options, the variables that
// backends' settings take, which files there are, and the content of those that went into it.
type outline struct {
	known map[string]cache.Target
	reads []cache.Read
}

func (r *run) usesOutline() bool {
	o := r.options
	return r.skipper.store != nil && !backend.HasResolvers(r.project.Inventory.Backend) &&
		len(o.Targets) == 0 && len(o.Labels) == 0 && o.Shards == 0
}

func (r *run) outlineKey() files.Digest {
	o, refs := r.project.Inventory, r.project.Refs
	o.Files, o.LookupEnv, o.Types = nil, nil, loader.Options{}.Types
	key := fmt.Appendf(nil, "%x %#v", r.skipper.build, o)
	for _, t := range refs.Registry.Types() {
		key = fmt.Appendf(key, "%q", t.Name)
		for _, name := range t.Variables {
			text, set := refs.LookupEnv(name)
			key = fmt.Appendf(key, "%q %t", text, set)
		}
	}
	return sha256.Sum256(key)
}

// loadOutline keeps the targets that are still as the last full compile found them.
func (r *run) loadOutline() (o outline) {
	if !r.usesOutline() {
		return o
	}
	past := r.skipper.store.LoadOutline()
	if past == nil || past.Key != r.outlineKey() {
		return o
	}
	changed := make([]bool, len(past.Reads))
	for i, read := range past.Reads {
		if changed[i] = r.reader.Answer(read.Read) != read.Digest; changed[i] && read.Op != files.OpContent {
			return o
		}
	}
	o = outline{map[string]cache.Target{}, past.Reads}
	for _, target := range past.Targets {
		if !slices.ContainsFunc(target.Files, func(i int) bool { return changed[i] }) {
			o.known[target.Name] = target
		}
	}
	for i, read := range past.Reads {
		if !changed[i] {
			r.reader.Record(read.Read, read.Digest)
		}
	}
	return o
}

// fill reports whether it knows the job.
func (o outline) fill(j *job) bool {
	target, known := o.known[j.name]
	if known {
		j.folder, j.hasSteps, j.digest, j.sources = target.Folder, target.HasSteps, target.Digest, make([]string, len(target.Files))
		j.places = target.Places
		for i, at := range target.Files {
			j.sources[i] = o.reads[at].Path
		}
	}
	return known
}

// saveOutline leaves out the targets of which a run needs more than an outline holds.
func (r *run) saveOutline(jobs []*job, past outline) {
	if !r.usesOutline() || r.shared.Mode != input.Build {
		return
	}
	jobs = where(jobs, func(j *job) bool {
		return j.loadErr == nil && j.sources != nil && len(j.dependencies) == 0 && len(j.inventoryWarnings) == 0
	})
	if len(jobs) == len(past.known) {
		return
	}
	o, index := &cache.Outline{Key: r.outlineKey(), Reads: cache.Sorted(r.reader.Reads())}, map[string]int{}
	for i, read := range o.Reads {
		if read.Op == files.OpContent {
			index[read.Path] = i
		}
	}
	for _, j := range jobs {
		target := cache.Target{Name: j.name, Folder: j.folder, HasSteps: j.hasSteps, Places: j.places, Digest: j.digest}
		for _, path := range j.sources {
			if at, read := index[path]; read {
				target.Files = append(target.Files, at)
			}
		}
		o.Targets = append(o.Targets, target)
	}
	r.skipper.store.SaveOutline(o)
}

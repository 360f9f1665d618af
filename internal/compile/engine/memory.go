package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
)

// A memory decides which targets can be skipped.
//
// A target's output is a function of the build, the options, its inventory and the answers to its reads.
// If all of those are as in its record, it would give the recorded output again; if compiled/ holds that, there is nothing to do.
type memory struct {
	run            *run
	store          *cache.Store // nil if nothing is skipped
	off            string       // and why
	build, options files.Digest
	published      func() published
}

// published is the part of compiled/ that the run replaces.
type published struct {
	listing stage.Listing
	names   map[files.Digest]string
}

func (r *run) openMemory(jobs []*job) *memory {
	m := &memory{run: r, off: "the cache is off"}
	if r.options.NoCache {
		return m
	}
	var err error
	if m.build, err = cache.ThisBuild(); err == nil {
		m.store = cache.Open(r.project.Dir, r.world.Published)
	}
	m.off = "there is no cache folder"
	m.options = r.optionsDigest()
	m.published = sync.OnceValue(func() published {
		listing, _ := stage.List(r.world.Published, r.folders(jobs)) // if it fails, no output is found
		names := make(map[files.Digest]string, len(listing))
		for name := range listing {
			names[nameDigest(name)] = name
		}
		return published{listing, names}
	})
	return m
}

func nameDigest(name string) files.Digest { return sha256.Sum256([]byte(name)) }

// optionsDigest covers every setting that can change a target's output.
func (r *run) optionsDigest() files.Digest {
	o := r.options
	settings := fmt.Appendf(nil, "%q %q %#v %#v %v\n", o.searchPaths(), o.Jinja2Filters, r.world.YAML, r.world.JSON, r.world.Area.Allowed)
	settings = fmt.Appendf(settings, "%q %q\n", r.project.Inventory.Path, r.world.Refs.Key())
	return sha256.Sum256(settings)
}

// recall returns why the job must run. If it need not, it fills the job in from its record and returns "".
func (m *memory) recall(j *job) (reason string) {
	if m.store == nil {
		return m.off
	}
	past, ok := m.store.Load(j.name)
	if !ok {
		return "there is no record of an earlier run"
	}
	if reason := m.changedInput(j, past); reason != "" {
		return reason
	}
	outputs, reason := m.findOutput(past)
	if reason != "" {
		return reason
	}
	j.skipped, j.files, j.warnings = true, outputs, past.Warnings
	reads := make(map[files.Read]files.Digest, len(past.Reads))
	for _, read := range past.Reads {
		reads[read.Read] = read.Digest
	}
	m.run.keepReads(reads)
	return ""
}

func (m *memory) changedInput(j *job, past *cache.Record) (reason string) {
	world := m.run.world
	switch {
	case past.Unrepeated != "":
		return past.Unrepeated
	case past.Build != m.build:
		return "purser is another build"
	case past.Options != m.options:
		return "the options changed"
	case past.Inventory != m.inventoryDigest(j, len(past.Warnings) > 0):
		return "its inventory changed"
	}
	for _, read := range past.Reads {
		if world.Tree.Current(read.Read) != read.Digest {
			return world.Tree.Display(read.Path) + " changed"
		}
	}
	for _, fact := range past.Facts {
		if world.Digest(fact.Fact) != fact.Digest {
			return fact.String() + " changed"
		}
	}
	return ""
}

// inventoryDigest covers positions only for a target with warnings, which quote them. Otherwise a new comment changes nothing.
func (m *memory) inventoryDigest(j *job, withPositions bool) files.Digest {
	if !withPositions {
		return j.digest
	}
	target := j.target
	if target == nil {
		var err error
		if target, err = m.run.load(j.name); err != nil {
			return files.Digest{}
		}
	}
	return host.DigestWithPositions(target.Document)
}

func (m *memory) findOutput(past *cache.Record) (files []stage.File, reason string) {
	world, now := m.run.world, m.published()
	for _, output := range past.Outputs {
		if output.Outside && world.Partial {
			return nil, "it writes outside its folder"
		}
		name, found := now.names[output.Name]
		if !found {
			return nil, "some of its output is missing"
		}
		file, same := now.listing.Keep(world.Published, stage.File{Name: name, Mode: output.Mode, Size: output.Size, Digest: output.Digest})
		if !same {
			return nil, stage.Compiled + "/" + name + " changed"
		}
		files = append(files, file)
	}
	return files, ""
}

// remember saves a record before anything is published. That is safe, since recall checks what compiled/ holds.
func (m *memory) remember(j *job, outcome host.Outcome) {
	if m.store == nil || outcome.Err != nil || m.run.world.Mode != host.Build {
		return
	}
	r := &cache.Record{Unrepeated: outcome.Unrepeated}
	if outcome.Untracked != "" {
		r.Unrepeated = "it depends on " + outcome.Untracked
	}
	if r.Unrepeated == "" {
		m.describe(r, j, outcome)
	}
	m.store.Save(j.name, r)
}

func (m *memory) describe(r *cache.Record, j *job, outcome host.Outcome) {
	r.Build, r.Options, r.Warnings = m.build, m.options, outcome.Warnings
	r.Inventory = m.inventoryDigest(j, len(r.Warnings) > 0)
	byPath := func(a, b files.Read) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Op, b.Op)) }
	for _, read := range slices.SortedFunc(maps.Keys(outcome.Reads), byPath) {
		r.Reads = append(r.Reads, cache.Read{Read: read, Digest: outcome.Reads[read]})
	}
	for _, fact := range outcome.Facts {
		r.Facts = append(r.Facts, cache.Fact{Fact: fact, Digest: m.run.world.Digest(fact)})
	}
	for _, file := range outcome.Files {
		r.Outputs = append(r.Outputs, cache.Output{
			Name: nameDigest(file.Name), Mode: file.Mode, Size: file.Size, Digest: file.Digest, Outside: j.isOutside(file),
		})
	}
}

package host

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// A step's unpublished output is kept in its record up to this size.
	keptBytes = 8 << 20
	// A step that asks about more targets than this is taken to ask about all, so records do not grow with their square.
	manyTargets = 64
	// A shorter value occurs everywhere by chance.
	shortestValue = 4
)

func consumedTopics(s settings.Settings) value.Value {
	var names []value.Value
	for _, name := range slices.Sorted(maps.Keys(s.Topics)) {
		if s.Topics[name].Consume {
			names = append(names, value.NewString(name))
		}
	}
	return value.NewList(names...)
}

// stepKeys stand for each step's entry and what the host itself takes from the target.
// The key of a step that keeps state covers the earlier steps of its type.
func stepKeys(types []input.Type, target *loader.Target) []files.Digest {
	s := target.Settings
	common := DigestOf(value.NewList(value.NewString(alias(target)), s.Secrets, consumedTopics(s), multilineStyle(target)))
	keys, last := make([]files.Digest, len(s.Steps)), map[string]files.Digest{}
	for i, step := range s.Steps {
		entry, earlier := DigestOf(step.Entry), last[step.Type]
		keys[i] = sha256.Sum256(slices.Concat(common[:], entry[:], earlier[:]))
		if slices.ContainsFunc(types, func(t input.Type) bool { return t.Name == step.Type && t.Traits.Has(input.KeepsState) }) {
			last[step.Type] = keys[i]
		}
	}
	return keys
}

// describe fills in the record of a step that has ended.
func (h *host) describe(s *step) {
	if h.recording() {
		h.keepOutput(s)
	}
	if s.replayed {
		for _, read := range s.record.Reads {
			files.Note(h.outcome.Reads, read.Read, read.Digest)
		}
		return
	}
	h.settleDirectReads(s)
	reads := s.reader.Reads()
	for read, answer := range reads {
		files.Note(h.outcome.Reads, read, answer)
	}
	h.describeRefs(s)
	if len(s.installed) > 0 {
		slices.Sort(s.installed)
		s.questions[cache.Question{Kind: cache.Installed, Path: cache.Join(slices.Compact(s.installed))}] = true
	}
	if len(s.record.Warnings)+len(s.record.Unmatched) > 0 {
		s.questions[cache.Question{Kind: cache.Positions}] = true
	}
	if h.shared.Mode.Observes() {
		h.outcome.Questions = slices.AppendSeq(h.outcome.Questions, maps.Keys(s.questions))
	}
	if h.recording() && s.record.Always == "" {
		s.record.Reads, s.record.Facts = cache.Sorted(reads), h.facts(s)
		if !s.rewrites {
			s.record.Writes = &cache.Writes{Staged: cache.Sorted(s.reader.ScratchReads())}
		}
		h.keepValuesOut(s)
	}
	s.reader, s.direct, s.questions = nil, nil, nil
}

func (h *host) recording() bool { return h.shared.Mode == input.Build && h.shared.CacheDir != "" }

func (h *host) describeRefs(s *step) {
	usage := s.session.Usage()
	s.record.Warnings, s.record.Env = append(s.record.Warnings, usage.Notes...), usage.Env
	h.outcome.MissingRefs = append(h.outcome.MissingRefs, usage.WouldGenerate...)
	h.outcome.Tags = append(h.outcome.Tags, usage.Tags...)
	for _, path := range usage.EnvPaths {
		s.questions[cache.Question{Kind: cache.EnvRef, Name: path}] = true
	}
	switch {
	case usage.Kept:
		s.runsAlways("it uses a ref plugin")
	case usage.Generated || len(usage.WouldGenerate) > 0:
		s.runsAlways("it generated a ref")
	}
}

func (h *host) facts(s *step) []cache.Fact {
	for kind, all := range map[cache.Kind]cache.Kind{cache.Document: cache.Documents, cache.Names: cache.Names, cache.Selected: cache.Selected} {
		aboutOne := func(q cache.Question, _ bool) bool { return q.Kind == kind && q.Name != "" }
		if len(s.questions) <= manyTargets {
			break
		}
		others := maps.Clone(s.questions)
		if maps.DeleteFunc(others, aboutOne); len(s.questions)-len(others) > manyTargets {
			others[cache.Question{Kind: all}], s.questions = true, others
		}
	}
	facts := make([]cache.Fact, 0, len(s.questions))
	for q := range s.questions {
		facts = append(facts, cache.Fact{Question: q, Digest: h.shared.answer(h.ctx, h.job, q)})
	}
	slices.SortFunc(facts, func(a, b cache.Fact) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	return facts
}

// keepValuesOut sees to it that the record holds no value of a ref or a variable.
func (h *host) keepValuesOut(s *step) {
	var values []string
	for _, fact := range s.record.Facts {
		if fact.Kind == cache.Variable {
			values = append(values, variableValues(fact.Name)...)
		}
	}
	if len(values) == 0 && !s.sawValue() && len(h.labels) == 0 {
		return
	}
	holdsVariable := func(text string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return len(v) >= shortestValue && strings.Contains(text, v) })
	}
	holdsValue := func(text string) bool { return h.labelled(text) != text || s.sawValue() && h.hide(text) != text }
	namesValue := func(read cache.Read) bool {
		name := h.Display(read.Path)
		return holdsValue(name) || !filepath.IsAbs(name) && holdsVariable(name)
	}
	asksByValue := func(f cache.Fact) bool {
		return f.Kind <= cache.Selected && (holdsValue(f.Name+f.Path) || holdsVariable(f.Name+f.Path))
	}
	switch {
	case slices.ContainsFunc(s.record.Reads, namesValue), slices.ContainsFunc(s.record.Facts, asksByValue):
		s.runsAlways("it reads something whose name holds the value of a ref or a variable")
	case slices.ContainsFunc(s.record.Warnings, func(d *diag.Diagnostic) bool { return holdsVariable(d.Message + d.Detail) }):
		s.runsAlways("it printed the value of a variable")
	case s.record.Writes != nil && slices.ContainsFunc(s.record.Writes.Staged, namesValue):
		s.record.Writes = nil
	case slices.ContainsFunc(s.contents, func(data []byte) bool { return holdsVariable(string(data)) }):
		s.contents = nil
	}
}

// keepOutput notes the step's files as it leaves them. If a program made them, it holds on to their
// bytes, since a later step may change them, and running the program again would be dear.
func (h *host) keepOutput(s *step) {
	var size int64
	slices.Sort(s.written)
	s.written = slices.Compact(s.written)
	for _, name := range s.written {
		file, _ := h.staging.File(name)
		s.staged, size = append(s.staged, file), size+file.Size
	}
	if !s.record.Costly || s.record.Always != "" || s.number == len(h.target.Settings.Steps) || size > keptBytes {
		return
	}
	contents := make([][]byte, len(s.staged))
	for i, file := range s.staged {
		if file.Mode.IsDir() {
			continue
		}
		var err error
		if contents[i], err = os.ReadFile(file.Path()); err != nil {
			return
		}
		if h.checkForStagingPath(contents[i]); file.Revealed {
			contents[i] = nil
		}
	}
	if !s.taint.Revealed {
		s.contents = contents
	}
}

// checkForStagingPath notices output that would not be the same in another run.
func (h *host) checkForStagingPath(data []byte) {
	if bytes.Contains(data, []byte(filepath.Base(filepath.Dir(h.staging.Dir)))) {
		h.step.runsAlways("its output holds the path of the staging folder")
	}
}

// records completes the steps' records, now that it is known which files are published.
func (h *host) records() []cache.Step {
	if !h.recording() {
		return nil
	}
	records := make([]cache.Step, len(h.steps))
	for i, s := range h.steps {
		if records[i] = s.record; s.record.Always != "" {
			records[i] = cache.Step{Key: s.record.Key, Always: s.record.Always}
		} else if s.record.Writes != nil {
			records[i].Writes = h.writesOf(s)
		}
	}
	return records
}

// writesOf returns nil if some file of the step could not be found again.
func (h *host) writesOf(s *step) *cache.Writes {
	writes, published := &cache.Writes{Staged: s.record.Writes.Staged}, h.outcome.Files
	for i, file := range s.staged {
		name, inCompiled := strings.CutPrefix(s.written[i], stage.Compiled+"/")
		at, found := slices.BinarySearchFunc(published, name, func(f stage.File, name string) int { return strings.Compare(f.Name, name) })
		switch {
		case inCompiled && found && published[at].Digest == file.Digest && published[at].Mode == file.Mode:
			writes.Published = append(writes.Published, at)
		case s.contents == nil || s.contents[i] == nil && !file.Mode.IsDir() || h.labelled(s.written[i]) != s.written[i]:
			return nil
		default:
			writes.Unpublished = append(writes.Unpublished, cache.File{Name: s.written[i], Mode: file.Mode, Data: s.contents[i]})
		}
	}
	return writes
}

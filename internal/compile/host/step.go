package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/refs/session"
)

// A step is one entry of kapitan.compile on its way.
type step struct {
	settings.Step
	kind   input.Type
	number int
	dir    place  // the output folder
	match  string // the input that is being compiled

	reader    *files.Reader
	direct    *files.Reader // what other programs read
	since     time.Time     // no answer of those is older
	session   *session.Session
	questions map[cache.Question]bool
	installed []string

	taint    stage.Secrecy // of what it computed with or read, which any of its files may hold
	spent    stage.Secrecy // the taint of its earlier files, if each has its own
	computed []string      // the revealed values that it was given

	written  []string
	staged   []stage.File // as it left them
	contents [][]byte     // their bytes, if they are worth keeping
	foreign  bool         // a program may have written some
	rewrites bool         // it changed earlier files, so writing its own again would not repeat it
	replayed bool
	record   cache.Step
}

func (s *step) runsAlways(why string) { s.record.Always = cmp.Or(s.record.Always, why) }

func (s *step) sawValue() bool { return s.taint.Revealed || s.spent.Revealed }

func (s *step) has(trait input.Traits) bool { return s.kind.Traits.Has(trait) }

// runSteps goes on after a step that lacks refs, so that one run names them all.
func (h *host) runSteps(ctx context.Context) error {
	steps, err := h.plan(ctx)
	if err != nil {
		return err
	}
	var lacking []error
	incomplete := false // a step failed for lack of refs, so later ones may miss its output
	for _, s := range steps {
		if incomplete && s.has(input.ChangesProject) {
			continue
		}
		h.begin(s)
		failure := h.runStep(ctx)
		unresolved := s.session.Settle(ctx)
		err := cmp.Or(context.Cause(ctx), unresolved, failure) // a failure probably follows from what is unresolved
		if err != nil {
			h.retryWith(s.session)
		}
		switch {
		case ctx.Err() != nil, errors.Is(err, errStartOver):
		case err == nil, incomplete && unresolved == nil:
			err = nil
		case s.ContinueOnError:
			h.forgive(err)
			err = nil
		case unresolved != nil:
			lacking, err = append(lacking, h.located(err)), nil
			incomplete = incomplete || failure != nil
		default:
			err = h.located(err)
		}
		if err = h.end(err); err != nil {
			return errors.Join(append(lacking, err)...)
		}
	}
	return errors.Join(lacking...)
}

func (h *host) plan(ctx context.Context) ([]*step, error) {
	keys := stepKeys(h.shared.Inputs, h.target)
	steps := make([]*step, len(keys))
	for i, entry := range h.target.Settings.Steps {
		kind, ok := h.typeWhere(func(t input.Type) bool { return t.Name == entry.Type })
		if !ok {
			return nil, fmt.Errorf("the input type %s is not available", entry.Type)
		}
		steps[i] = &step{Step: entry, kind: kind, number: i + 1, record: cache.Step{Key: keys[i]}}
		if kind.Traits.Has(input.KeepsState) && h.freshRecord(ctx, steps[i]) == nil {
			h.rerun[kind.Name] = true
		}
	}
	return steps, nil
}

func (h *host) retryWith(s *session.Session) {
	earlier := h.outcome.Retry
	h.outcome.Retry = func() bool { return s.Retry() || earlier != nil && earlier() }
}

func (h *host) begin(s *step) {
	h.step = s
	s.reader, s.direct, s.since = h.newReader(), h.newReader(), h.tree.Since()
	s.questions = map[cache.Question]bool{}
	s.session = h.shared.Refs.NewSession(h.target.Settings.Secrets, s.reader)
	s.session.LocateIn(h.rewriter.Parameters)
	h.rewriter.Session = s.session
	for _, earlier := range h.steps {
		if s.has(input.KeepsState) && earlier.Type == s.Type {
			s.taint, s.computed = earlier.taint, slices.Clone(earlier.computed)
		}
	}
}

func (h *host) runStep(ctx context.Context) error {
	s := h.step
	if err := h.makeOutputDir(ctx); err != nil {
		return err
	}
	if replayed, err := h.replay(ctx); replayed || err != nil {
		return err
	}
	if s.has(input.WritesItself) {
		s.record.Costly = true
		h.staging.Share()
	}
	dir := filepath.Join(h.staging.Dir, s.dir.name)
	err := h.input(s.kind).Compile(ctx, input.Step{Step: s.Step, Output: output{h}, OutputDir: dir, EachMatch: h.eachMatch})
	if errors.Is(err, input.ErrNotRun) {
		err = nil
	}
	if s.has(input.RunsCode) { // its reads are known only now, and a failure probably follows from an old file
		err = cmp.Or(h.checkShown(), err)
	}
	return errors.Join(err, h.adopt(), h.checkStayingEnv(ctx), h.writeIntoProject())
}

// end closes the step's inputs and its record.
func (h *host) end(err error) error {
	s := h.step
	err = errors.Join(err, h.closeInputs(func(name string) bool { return err != nil || !h.isNeededLater(name) }))
	h.surveyOutput()
	h.describe(s)
	h.steps = append(h.steps, s)
	return err
}

func (h *host) isNeededLater(name string) bool {
	t, _ := h.typeWhere(func(t input.Type) bool { return t.Name == name })
	later := h.target.Settings.Steps[h.step.number:]
	return t.Traits.Has(input.KeepsState) && slices.ContainsFunc(later, func(s settings.Step) bool { return s.Type == name })
}

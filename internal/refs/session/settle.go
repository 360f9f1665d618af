package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Looking for the nearest name costs a pass over the folder, so only the first problems get one.
const maxSuggestions = 50

// An absence is a ref or an env value that a tag needs and that is not there, or not yet.
type absence struct {
	typ      reftypes.Type
	key      reftypes.ID
	neededBy reftypes.ID      // set if it is the source of this ref's reveal function
	problem  *diag.Diagnostic // what to say, for an env ref
	refused  bool             // its tag has a generator, which this run may not use
	harmless bool             // the tag may stay as it is
}

func absent(t reftypes.Type, path string) *absence { return &absence{typ: t, key: t.ID(path)} }

func (*absence) Error() string { return refs.ErrNotFound.Error() }

func (a *absence) waiting() bool { return a.neededBy.Path != "" }

type noValueError string

func (e noValueError) Error() string { return string(e) }

func (noValueError) Unwrap() error { return refs.ErrNotFound }

type unresolved struct {
	tag     Tag
	missing *absence
	failure error // from a generator that had waited
	done    bool  // the generator that had waited has run
}

// postpone remembers a tag for Settle, and returns what stands for it meanwhile.
func (s *Session) postpone(tag Tag, missing *absence) Replacement {
	if s.store.options.Mode == Survey || !missing.waiting() && s.store.isPlanned(missing.key) {
		return staying(tag.bare())
	}
	if !s.isOpen[tag.text] {
		s.isOpen[tag.text] = true
		s.pending = append(s.pending, &unresolved{tag: tag, missing: missing})
		s.absent = append(s.absent, missing.key, missing.neededBy)
	}
	if missing.harmless {
		return staying(tag.bare())
	}
	return Replacement{Text: tag.text, Stays: true, Pending: true}
}

// Settle runs the generators that were waiting for their sources. It returns, and forgets, the problems
// of all the tags that Compile left unresolved. If there was any such tag it returns an error,
// even when every ref exists by now, since the output is incomplete: see Retry.
// The error for an absent ref or env value wraps ErrNotFound, and needs no redacting.
func (s *Session) Settle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	pending := s.pending
	s.pending = nil
	clear(s.isOpen)
	s.runWaiting(ctx, pending)

	var problems, late []error
	for _, u := range pending {
		switch {
		case u.failure != nil:
			problems = append(problems, s.blame(u.tag, u.failure))
		case u.done || s.store.exists(u.missing.key):
			late = append(late, s.blame(u.tag, errors.New("it was needed before it was generated; compile again")))
		case !u.missing.harmless:
			problem := s.explain(ctx, u, pending, len(problems) < maxSuggestions)
			s.place(problem, u.tag)
			if _, written := s.holders()[u.tag.text]; !written && !s.parameters.IsNull() {
				// The path may have been computed from a revealed value.
				problem.Message, problem.Hint = s.store.Redact(problem.Message), s.store.Redact(problem.Hint)
			}
			problems = append(problems, problem)
		}
	}
	if problems == nil {
		return errors.Join(late...)
	}
	return errors.Join(problems...)
}

func (s *Session) runWaiting(ctx context.Context, pending []*unresolved) {
	for progress := true; progress; {
		progress = false
		for _, u := range pending {
			if !u.missing.waiting() || u.done || !s.store.exists(u.missing.key) && !s.store.exists(u.missing.neededBy) {
				continue
			}
			t, err := s.store.typeNamed(ctx, u.tag.Type)
			if err == nil {
				err = s.ensure(ctx, u.tag, t)
			}
			if missing, ok := errors.AsType[*absence](err); ok {
				u.missing, s.absent = missing, append(s.absent, missing.key)
				continue
			}
			u.done, u.failure, progress = true, err, true
		}
	}
}

// Retry reports whether a ref that was absent when this Session needed it exists now.
// The target should then run again, with a new Session.
func (s *Session) Retry() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.absent, s.store.exists)
}

func (s *Session) explain(ctx context.Context, u *unresolved, pending []*unresolved, suggests bool) *diag.Diagnostic {
	missing := u.missing
	if cycle := cycleFrom(missing, pending); cycle != nil {
		return diag.Newf("the reveal functions form a cycle: %s", strings.Join(cycle, " -> ")).
			WithHint("give one of these refs another generator, or store it with purser refs --write")
	}
	if missing.problem != nil {
		return diag.Newf("%w", noValueError(missing.problem.Message)).WithHint(missing.problem.Hint)
	}
	subject := u.tag.String()
	if missing.waiting() {
		subject = fmt.Sprintf("cannot generate %s: reveal:%s", u.tag, missing.key.Path)
	}
	where, hint := "the "+missing.typ.Name+" backend does not have it", "store it with: "+s.store.WriteCommand(missing.typ, missing.key.Path)
	if missing.refused {
		hint = "this run generates nothing, as under --no-generate and --strict-env: run purser compile --generate and commit the new ref, or " + hint
	}
	if missing.typ.Getter == nil {
		folder := s.store.Folder(missing.typ)
		where = "there is no file " + folder.Display(missing.key.Path)
		if _, err := os.Stat(folder.Abs(".")); err != nil {
			where += ", nor a folder " + folder.Name
		}
		if suggests {
			paths, _ := s.store.existing.Get(ctx, folder.Name, func() ([]string, error) { return folder.Paths(".") })
			if nearest := reffile.Hint(missing.key.Path, paths); nearest != "" {
				hint = nearest + " If not, " + hint
			}
		}
	}
	return diag.Newf("%s: %w: %s", subject, refs.ErrNotFound, where).WithHint(hint)
}

// cycleFrom returns the paths of the reveal functions that lead from start's ref back to it, or nil.
func cycleFrom(start *absence, pending []*unresolved) []string {
	cycle := []string{start.neededBy.Path}
	for at := start; at.waiting() && len(cycle) <= len(pending); {
		if cycle = append(cycle, at.key.Path); at.key == start.neededBy {
			return cycle
		}
		next := slices.IndexFunc(pending, func(u *unresolved) bool { return u.missing.waiting() && u.missing.neededBy == at.key })
		if next < 0 {
			break
		}
		at = pending[next].missing
	}
	return nil
}

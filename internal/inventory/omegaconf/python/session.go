package python

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
)

// An interpreter that has had no call for this long is stopped, so that an inventory needs no closing.
const idleTime = 2 * time.Second

// An interpreter is the one child that all targets take turns with. Its fields belong to whoever holds the turn.
type interpreter struct {
	turn    proc.Gate
	child   *child // nil while none runs
	idle    *time.Timer
	defined []string
	loading []*diag.Diagnostic // what importing the file warned of or printed
	handles int                // how many have been given out

	// All that Python has read so far. It may have kept any of it, so every later caller depends on it.
	observed  []files.Read
	untracked bool
}

// A Session is the calls of one class or target. It is not safe for concurrent use.
type Session struct {
	*Resolvers
	depth   int // of calls that wait for one inside them
	nodes   map[int]*tree.Node
	handle  map[*tree.Node]int
	faults  []error // those that Python was told of, by their number from 1
	names   []string
	outcome model.Target
}

// NewSession starts nothing.
func (r *Resolvers) NewSession() *Session { return &Session{Resolvers: r} }

// Names returns the resolvers that the file defines, if a call has asked Python.
func (s *Session) Names() []string { return slices.Clone(s.names) }

// Outcome returns what the calls so far read and warned of.
func (s *Session) Outcome() model.Target {
	outcome := s.outcome
	outcome.Reads = append([][]files.Read{s.reads}, outcome.Reads...)
	return outcome
}

// Call runs the resolver that c names, if the file defines it.
func (s *Session) Call(c *tree.Call) (result tree.Operand, found bool, err error) {
	ctx := c.Context()
	if s.depth == 0 {
		if err := s.turn.Enter(ctx); err != nil {
			return result, false, err
		}
		defer s.release()
		if err := s.start(ctx); err != nil {
			return result, false, c.Because(err)
		}
	}
	if !slices.Contains(s.names, c.Name) {
		return result, false, nil
	}
	s.depth++
	defer func() { s.depth-- }()
	result, err = s.converse(c)
	return result, true, err
}

func (s *Session) release() {
	s.outcome = model.Target{Warnings: slices.Clip(s.loading), Reads: [][]files.Read{slices.Clip(s.observed)}, Untracked: s.untracked}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleTime, s.retire)
	}
	s.idle.Reset(idleTime)
	s.turn.Leave()
}

func (r *Resolvers) retire() {
	select {
	case r.turn <- struct{}{}:
		if r.child != nil {
			_ = r.child.stop() // nobody waits for an answer
			r.child = nil
		}
		r.turn.Leave()
	default: // whoever has the turn sets the timer again
	}
}

// start imports the file, unless a child that has done so is running.
func (s *Session) start(ctx context.Context) (err error) {
	defer func() { s.names = s.defined }()
	if s.child != nil {
		return nil
	}
	if s.child, err = startChild(s.folder.Dir()); err != nil {
		return err
	}
	var loaded message
	if err = s.talk(ctx, s.child.boot); err == nil {
		loaded, err = s.exchange(ctx, message{Op: opLoad, Text: s.path})
	}
	if err != nil {
		return err
	}
	s.defined, s.loading = loaded.Names, s.printed(loaded)
	if loaded.Op == opRaise {
		warning := diag.Warningf(s.placeOf(loaded), "only the built-in resolvers exist, since %s cannot be loaded: %s", s.folder.Display(s.path), loaded.Text)
		s.loading = append(s.loading, warning.WithDetail(loaded.Trace))
	}
	if i := slices.IndexFunc(s.defined, func(name string) bool { return !s.MayDefine(name) }); i >= 0 {
		_, s.child = s.child.stop(), nil
		return diag.Newf("%s replaces the built-in resolver %s under a name that it computes", s.folder.Display(s.path), s.defined[i]).
			WithHint("write that name as a string in the file: purser looks for it there before it starts Python")
	}
	return nil
}

// talk does work with the child. If that fails or is cancelled, the child is gone.
func (s *Session) talk(ctx context.Context, work func() error) error {
	if s.child == nil {
		return errors.New("the interpreter has ended")
	}
	spare := context.AfterFunc(ctx, s.child.kill)
	err := work()
	if spare() && err == nil {
		return nil
	}
	err, s.child = s.child.stop(), nil
	return cmp.Or(context.Cause(ctx), err)
}

func (s *Session) exchange(ctx context.Context, sent message) (received message, err error) {
	err = s.talk(ctx, func() (err error) {
		received, err = s.child.exchange(sent)
		return err
	})
	s.untracked = s.untracked || received.Untracked
	for _, path := range received.Opened {
		_, _ = s.folder.ReadFile(path) // so that the file layer records it
		s.observed = append(s.observed, files.Read{Op: files.OpContent, Path: path})
	}
	for _, path := range received.Listed {
		_, _ = s.folder.Files.ReadDir(path)
		s.observed = append(s.observed, files.Read{Op: files.OpList, Path: path})
	}
	for _, path := range received.Tested {
		for _, read := range []files.Read{{Op: files.OpSize, Path: path}, {Op: files.OpLink, Path: path}} {
			if reader, records := s.folder.Files.(*files.Reader); records {
				reader.Look(read)
			}
			s.observed = append(s.observed, read)
		}
	}
	return received, err
}

// converse sends a call, and answers Python's questions about the tree until it has a result.
func (s *Session) converse(c *tree.Call) (tree.Operand, error) {
	places := []tree.Operand{{Live: c.Node.Root()}, {Live: c.Node.Parent()}, {Live: c.Node}}
	sent := message{Op: opCall, Text: c.Name, Values: s.encodeAll(append(places, c.Args...))}
	for {
		received, err := s.exchange(c.Context(), sent)
		if err != nil {
			return tree.Operand{}, c.Because(err)
		}
		for _, note := range s.printed(received) {
			c.Report(note)
		}
		switch {
		case received.Op == opResult:
			results, err := s.decodeAll(received.Values)
			if err != nil {
				return tree.Operand{}, c.Because(err)
			}
			return results[0], nil
		case received.Op != opRaise:
			sent = s.answer(c, received)
		case received.Fault > 0 && received.Fault <= len(s.faults):
			return tree.Operand{}, s.faults[received.Fault-1]
		default:
			return tree.Operand{}, c.Errorf("%s raised %s", c.Name, received.Text).WithDetail(received.Trace).
				WithHint("it is defined in " + s.folder.Display(s.path))
		}
	}
}

func (s *Session) placeOf(m message) diag.Pos {
	return diag.Pos{File: s.folder.Display(s.path), Line: m.Line}
}

func (s *Session) printed(m message) []*diag.Diagnostic {
	if m.Printed == "" {
		return nil
	}
	return []*diag.Diagnostic{diag.Notef(diag.Pos{}, "%s printed:", s.folder.Display(s.path)).WithDetail(m.Printed)}
}

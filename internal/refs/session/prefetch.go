package session

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/pkg/refs"
)

// Prefetch opens the refs that Compile will reveal for tags, several at once. Failures surface in Compile.
func (s *Session) Prefetch(ctx context.Context, tags []Tag) {
	if !s.RevealsAll() || s.store.options.Mode == Survey {
		return
	}
	var group errgroup.Group
	group.SetLimit(maxOpening)
	for _, open := range s.openings(ctx, tags) {
		group.Go(func() error { _, err := open(); return err })
	}
	_ = group.Wait()
}

func (s *Session) openings(ctx context.Context, tags []Tag) []func() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var openings []func() ([]byte, error)
	seen := map[[2]string]bool{}
	for _, tag := range tags {
		id := [2]string{tag.Type, tag.Path}
		if tag.embedded() {
			id[1] = tag.name
		}
		if _, done := s.compiled[occurrence{tag.text, tag.InSecret}]; done || seen[id] {
			continue
		}
		seen[id] = true
		if open := s.opening(ctx, tag); open != nil {
			openings = append(openings, open)
		}
	}
	return openings
}

// opening returns the slow part of revealing tag, or nil if there is none.
func (s *Session) opening(ctx context.Context, tag Tag) func() ([]byte, error) {
	t, err := s.typeOf(ctx, tag)
	if err != nil || t.Secrecy != refs.Encrypted {
		return nil
	}
	if t.Getter != nil {
		return func() ([]byte, error) { return s.store.get(ctx, t.Getter, t.ID(tag.Path)) }
	}
	ref, _, err := s.find(ctx, tag, t)
	if ref == nil || err != nil {
		return nil
	}
	return func() ([]byte, error) { return s.open(ctx, t, ref) }
}

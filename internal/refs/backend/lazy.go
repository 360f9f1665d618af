package backend

import (
	"context"
	"sync"
)

// A Gate admits a bounded number of callers at a time.
type Gate chan struct{}

// Enter waits for a place, or for ctx to end.
func (g Gate) Enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave gives the place back.
func (g Gate) Leave() { <-g }

// Lazy makes one value for each key, on first use. The zero Lazy is ready.
//
// A failure is kept too, so that a wrong password is tried once and locks no account.
// Only an attempt whose context ended is made again.
type Lazy[K comparable, V any] struct {
	mu    sync.Mutex
	slots map[K]*slot[V]
}

type slot[V any] struct {
	gate  Gate
	done  bool
	value V
	err   error
}

// Get returns the value for key, and calls create if there is none yet.
func (l *Lazy[K, V]) Get(ctx context.Context, key K, create func() (V, error)) (V, error) {
	s := l.slot(key)
	if err := s.gate.Enter(ctx); err != nil {
		var none V
		return none, err
	}
	defer s.gate.Leave()
	if !s.done {
		s.value, s.err = create()
		s.done = s.err == nil || ctx.Err() == nil
	}
	return s.value, s.err
}

// Forget drops every value and failure.
func (l *Lazy[K, V]) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slots = nil
}

func (l *Lazy[K, V]) slot(key K) *slot[V] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.slots == nil {
		l.slots = map[K]*slot[V]{}
	}
	if l.slots[key] == nil {
		l.slots[key] = &slot[V]{gate: make(Gate, 1)}
	}
	return l.slots[key]
}

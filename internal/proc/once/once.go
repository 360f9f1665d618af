// Package once shares the result of work between the goroutines that ask for it.
package once

import (
	"context"
	"regexp"
	"sync"

	"github.com/purser-dev/purser/internal/proc"
)

// A Map makes one value for each key, on first use. Different keys do not wait for each other. The zero Map is ready.
//
// A failure is kept too, so that a wrong password is tried once and locks no account.
// Only an attempt whose context ended is made again.
type Map[K comparable, V any] struct{ slots sync.Map }

type slot[V any] struct {
	turn  chan struct{} // a lock that a cancelled caller can stop waiting for
	done  bool
	value V
	err   error
}

// Get returns the value for key, and calls create if there is none yet.
func (m *Map[K, V]) Get(ctx context.Context, key K, create func() (V, error)) (V, error) {
	s := m.slot(key)
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		var none V
		return none, context.Cause(ctx)
	}
	defer func() { <-s.turn }()
	if !s.done {
		s.value, s.err = create()
		s.done = s.err == nil || !proc.Ended(ctx)
	}
	return s.value, s.err
}

// Value is Get for work that can neither fail nor be cancelled.
func (m *Map[K, V]) Value(key K, create func() V) V {
	value, _ := m.Get(context.Background(), key, func() (V, error) { return create(), nil })
	return value
}

// Set replaces the answer for key.
func (m *Map[K, V]) Set(key K, value V) {
	s := m.slot(key)
	s.turn <- struct{}{}
	s.done, s.value, s.err = true, value, nil
	<-s.turn
}

// Succeeded reports whether key has an answer that is not a failure.
func (m *Map[K, V]) Succeeded(key K) bool {
	s := m.slot(key)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return s.done && s.err == nil
}

// Forget drops every value and failure.
func (m *Map[K, V]) Forget() { m.slots.Clear() }

func (m *Map[K, V]) slot(key K) *slot[V] {
	known, ok := m.slots.Load(key)
	if !ok {
		known, _ = m.slots.LoadOrStore(key, &slot[V]{turn: make(chan struct{}, 1)})
	}
	return known.(*slot[V])
}

// Regexp compiles a pattern on first use, so that it does not slow the start of every command.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

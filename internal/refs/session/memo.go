package session

import (
	"context"
	"sync"
)

// A memo computes each key's answer once, failures included. Different keys do not wait for each other.
type memo[K comparable, V any] struct{ answers sync.Map }

type answer[V any] struct {
	mu    sync.Mutex
	done  bool
	value V
	err   error
}

func (m *memo[K, V]) slot(key K) *answer[V] {
	slot, ok := m.answers.Load(key)
	if !ok {
		slot, _ = m.answers.LoadOrStore(key, &answer[V]{})
	}
	return slot.(*answer[V])
}

func (m *memo[K, V]) get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	a := m.slot(key)
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.done {
		a.value, a.err = compute()
		// One caller's cancellation says nothing about the ref.
		a.done = a.err == nil || ctx.Err() == nil
	}
	return a.value, a.err
}

func (m *memo[K, V]) set(key K, value V) {
	a := m.slot(key)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.done, a.value, a.err = true, value, nil
}

// succeeded reports whether key has an answer that is not a failure.
func (m *memo[K, V]) succeeded(key K) bool {
	a := m.slot(key)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.done && a.err == nil
}

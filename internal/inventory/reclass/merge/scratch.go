package merge

import "sync"

const (
	chunkLength = 256
	// The memory of a target with more cells than this is not worth keeping.
	reusedCells = 1 << 16
)

// A Pool lets one Resolver reuse the scratch memory of another, which halves what a target allocates.
// The zero value is ready, and it is safe for concurrent use.
type Pool struct{ free sync.Pool }

// A scratch holds what a Resolver needs only while it works. No result points into it.
type scratch struct {
	pool    *Pool
	cells   arena[cell]
	layers  arena[layer]
	members arena[members]
	sources arena[source]
	slots   arena[*cell]
}

func (p *Pool) get() *scratch {
	if m, ok := p.free.Get().(*scratch); ok {
		return m
	}
	return &scratch{pool: p}
}

// Close ends the use of r. What it has returned stays valid.
func (r *Resolver) Close() {
	m := r.scratch
	if r.scratch = nil; m.cells.count > reusedCells {
		return
	}
	m.cells.reset()
	m.layers.reset()
	m.members.reset()
	m.sources.reset()
	m.slots.reset()
	m.pool.free.Put(m)
}

// An arena hands out zero values that were allocated in bulk.
type arena[T any] struct {
	chunks [][]T
	opened int // how many chunks are in use
	used   int // of the last of those
	count  int
}

func (a *arena[T]) next() *T { return &a.take(1)[0] }

// take returns n values. The slice is not nil, and has no room to grow.
func (a *arena[T]) take(n int) []T {
	a.count += n
	if n > chunkLength/4 {
		return make([]T, n)
	}
	if a.opened == 0 || a.used+n > chunkLength {
		if a.opened == len(a.chunks) {
			a.chunks = append(a.chunks, make([]T, chunkLength))
		}
		a.opened, a.used = a.opened+1, 0
	}
	a.used += n
	return a.chunks[a.opened-1][a.used-n : a.used : a.used]
}

func (a *arena[T]) reset() {
	for i, chunk := range a.chunks[:a.opened] {
		if i == a.opened-1 {
			chunk = chunk[:a.used]
		}
		clear(chunk)
	}
	a.opened, a.used, a.count = 0, 0, 0
}

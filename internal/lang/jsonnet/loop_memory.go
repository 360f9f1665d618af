package jsonnet

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

// running counts the evaluations of all engines, since they share the heap.
var running atomic.Int64

// A heapWatch notices a loop that keeps what it makes. Only the collector can tell that from garbage.
type heapWatch struct {
	next  work   // when to look again
	start uint64 // the heap at the first look, or 0
}

const (
	workPerLook = 1 << 20
	// Garbage may pile up this far past the limit, so that collections stay rare.
	garbageBytes = maxLoopBytes / 4
)

// overgrown reports whether the live heap has grown past the limits of all evaluations together.
func (w *heapWatch) overgrown(e *evaluation) bool {
	if w.next = e.work + workPerLook; w.start == 0 {
		w.start = heapBytes()
		return false
	}
	limit := w.start + uint64(max(1, running.Load()))*maxLoopBytes
	if heapBytes() < limit+garbageBytes {
		return false
	}
	runtime.GC()
	return heapBytes() > limit
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

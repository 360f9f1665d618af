package jsonnet

import "github.com/purser-dev/purser/internal/codec"

// What one evaluation may use. Each stops a kind of endless program within a second or two.
const (
	maxDepth        = 5000
	maxTailCalls    = 10 << 20
	maxGrowingCalls = 1 << 20 // those of them that pass on something new, which may hold all that went before
	unmeteredCalls  = 1000    // a loop no longer than this may do any work, as recursion may
	maxLoopWork     = 25_000_000 * stepWork
	maxLoopBytes    = 256 << 20 // that it keeps
	maxLayers       = 500_000
	maxItems        = codec.MaxValues
	maxLevels       = 5 * maxItems // the depths of all parts of a value, added up
	maxComputed     = 1_500_000    // the fields that are computed as a value is gone through
	maxTextBytes    = 128 << 20
)

// Work is counted and not timed, so that a program has the same result on every machine. A unit is about a nanosecond.
// Whatever takes time in proportion to the size of a value adds to it, and only tailstrict loops, which alone can be
// endless, are held to a limit.
type work int64

// The work for each of these.
const (
	lazyWork    = 256 // an item or field that a native leaves for later, and which a loop may therefore keep for good
	stepWork    = 64  // a call, a value that is computed, or a turn of a comprehension
	itemWork    = 32  // an item that is made, or a field that is listed
	layerWork   = 12  // a layer that is copied or searched
	compareWork = 6
	copyWork    = 4 // an item that is copied
	byteWork    = 1 // a byte that is read or written
)

func (w *work) spend(count, each int) { *w += work(count) * work(each) }

// An extent measures a value as it is written out or compared. One that multiplies at each level would fill
// the memory long before it had maxItems parts, so their depth counts too, and the fields that are still to compute.
type extent struct{ depth, parts, levels, computed int }

// descend counts one more part, inside the last one that has not been left.
func (x *extent) descend() {
	x.depth++
	x.parts++
	if x.levels += x.depth; x.parts > maxItems || x.levels > maxLevels {
		x.refuse()
	}
}

func (x *extent) ascend() { x.depth-- }

// countField is for a field that is about to be read.
func (x *extent) countField(o *object, r ref, f *field) {
	if f != nil && f.constant == nil && *o.cell(r) == nil {
		if x.computed++; x.computed > maxComputed {
			x.refuse()
		}
	}
}

func (x *extent) refuse() {
	panic(failf(nil, "the value is too large to write out or compare: it goes on after %d parts", x.parts-1).
		withHint("look for something that is repeated at every level, or split the result among several input files"))
}

package jsonnet

import "fmt"

// A tailCall is a tailstrict call that its caller's caller makes, so that a loop needs no stack.
type tailCall struct {
	at    mark
	fn    *function
	frame *frame
}

// mayGrow reports whether an argument, or what the function closed over, is neither small nor that of the call before.
func (c *tailCall) mayGrow(before *frame) bool {
	for i, arg := range c.frame.slots[:len(c.fn.params)] {
		switch arg := arg.(type) {
		case *number, *boolean, *null:
			continue
		case *text:
			if arg.size() <= shortText {
				continue
			}
		}
		if i >= len(before.slots) || before.slots[i] != arg {
			return true
		}
	}
	return c.frame.up != before.up
}

func (e *evaluation) finishTailCalls() val {
	calls, start, heap := 0, e.work, heapWatch{next: e.work + workPerLook}
	for growing := 0; calls < maxTailCalls && growing < maxGrowingCalls; calls++ {
		if calls <= unmeteredCalls {
			start = e.work
		} else if e.work-start > maxLoopWork {
			panic(endlessLoop(e.tailCall.at, calls, ", and has used up its limit of work"))
		}
		if e.work > heap.next && heap.overgrown(e) {
			panic(endlessLoop(e.tailCall.at, calls, fmt.Sprintf(", and keeps more than %d MB", maxLoopBytes>>20)))
		}
		next := e.tailCall
		if v := e.run(next.at, next.fn.body, next.frame); v != nil {
			return v
		}
		if e.tailCall.mayGrow(next.frame) {
			growing++
		}
		next.fn.release(next.frame)
	}
	panic(endlessLoop(e.tailCall.at, calls, ""))
}

func endlessLoop(at mark, calls int, more string) *failure {
	return failf(at, "a tailstrict loop has not ended after %d calls%s", calls, more).
		withHint("look for a function that never stops calling itself; if it does stop, use std.foldl, which has no limit")
}

// fold is call for one step of a fold.
func (e *evaluation) fold(fn *function, args ...val) val {
	f := fn.bind(nil, args)
	v := e.invoke(nil, fn, f)
	fn.release(f)
	return v
}

// release empties the slots of a finished call that nothing can read any more. Otherwise each thunk or object
// that a step of a loop adds to its running value would keep that value of the step before alive.
func (p *prototype) release(f *frame) {
	for b := p.variables; b != nil; b = b.sibling {
		if !b.outlivesCall {
			f.slots[b.slot] = nil
		}
	}
}

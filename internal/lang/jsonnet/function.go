package jsonnet

import (
	"slices"

	"github.com/purser-dev/purser/internal/suggest"
)

// A function is a prototype with the variables that it closed over.
type function struct {
	*prototype
	env *frame
}

// A prototype is the code of a function. Its parameters are the first slots of its frame.
type prototype struct {
	params   []parameter
	required int // with this many positional arguments, none is missing
	eager    int // this many at the start are always needed, so they need no thunk
	size     int
	body     code // it returns nil to ask for evaluation.tailCall
	from     mark
}

type parameter struct {
	name, alias string
	optional    bool
	fallback    *expr // runs when the empty slot is first read; a native has none
}

func (p parameter) isRequired() bool { return !p.optional }

func newPrototype(from mark, params []parameter) *prototype {
	p := &prototype{params: params, size: len(params), from: from}
	for i := range params {
		if params[i].isRequired() {
			p.required = i + 1
		}
	}
	return p
}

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

// invoke runs a function whose arguments are in the frame.
func (e *evaluation) invoke(at mark, fn *function, f *frame) val {
	e.enter(at)
	v := fn.body(e, f)
	if v == nil {
		v = e.finishTailCalls()
	}
	e.leave()
	return v
}

func (e *evaluation) finishTailCalls() val {
	calls := 0
	for growing := 0; calls < maxTailCalls && growing < maxGrowingCalls; calls++ {
		next := e.tailCall
		if v := e.run(next.at, next.fn.body, next.frame); v != nil {
			return v
		}
		if e.tailCall.mayGrow(next.frame) {
			growing++
		}
	}
	panic(failf(e.tailCall.at, "a tailstrict loop has not ended after %d calls", calls).
		withHint("look for a function that never stops calling itself"))
}

// call is for natives. An argument may be a thunk, or nil for the default.
func (e *evaluation) call(at mark, fn *function, args ...val) val {
	f := fn.newFrame(at, len(args))
	copy(f.slots, args)
	if len(args) < fn.required {
		fn.checkComplete(at, f)
	}
	return e.invoke(at, fn, f)
}

func (fn *function) newFrame(at mark, positional int) *frame {
	if positional > len(fn.params) {
		panic(failf(at, "too many arguments: the function takes %d, and got %d", len(fn.params), positional))
	}
	return newFrame(fn.env, fn.size)
}

func (fn *function) checkComplete(at mark, f *frame) {
	for i, p := range fn.params {
		if p.isRequired() && f.slots[i] == nil {
			panic(failf(at, "missing argument: %s", p.name))
		}
	}
}

// slotFor returns the empty slot for a named argument.
func (fn *function) slotFor(at mark, f *frame, name string) *val {
	i := slices.IndexFunc(fn.params, func(p parameter) bool { return p.name == name || p.alias == name })
	if i < 0 {
		names := make([]string, len(fn.params))
		for i, p := range fn.params {
			names[i] = p.name
		}
		panic(failf(at, "the function has no parameter %s", name).withHint(suggest.Hint(name, names)))
	}
	if f.slots[i] != nil {
		panic(failf(at, "the argument %s is given twice", name))
	}
	return &f.slots[i]
}

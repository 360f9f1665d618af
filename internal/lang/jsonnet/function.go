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
	params    []parameter
	required  int // with this many positional arguments, none is missing
	eager     int // this many at the start are always needed, so they need no thunk
	size      int
	body      code // it returns nil to ask for evaluation.tailCall
	from      mark
	variables *binding // the last of its frame; a native has none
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

// call is for natives. An argument may be a thunk, or nil for the default.
func (e *evaluation) call(at mark, fn *function, args ...val) val {
	return e.invoke(at, fn, fn.bind(at, args))
}

func (fn *function) bind(at mark, args []val) *frame {
	f := fn.newFrame(at, len(args))
	copy(f.slots, args)
	if len(args) < fn.required {
		fn.checkComplete(at, f)
	}
	return f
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

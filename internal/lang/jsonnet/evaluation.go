package jsonnet

import (
	"context"
	"slices"
	"sync/atomic"
)

// An evaluation is the state of one Program while it runs.
type evaluation struct {
	*Program
	ctx     context.Context
	units   *unitCache
	library *library

	stack       []mark // the calls and reads that are under way; nil for a level that is not the user's
	interrupted atomic.Bool
	work
	tailCall tailCall
	output   walk

	imports   map[importSite]File
	imported  map[importedFile]val
	converted map[*Data]val
	std       *object
	spelled   spelledText
	headrooms [4]headroom
	spare     []byte // the buffer of the last writer that finished
}

func newEvaluation(ctx context.Context, g *Engine, p *Program) *evaluation {
	e := &evaluation{
		Program: p, ctx: ctx, units: &g.units, library: g.libraries[p.Mode].ready(p.Mode),
		stack:   make([]mark, 0, 32),
		imports: map[importSite]File{}, imported: map[importedFile]val{}, converted: map[*Data]val{},
	}
	e.output.evaluation = e
	return e
}

func (e *evaluation) main() val {
	result := e.unit(e.Main, e.Mode == CPP || e.KeepLineEnds)(e)
	fn, ok := result.(*function)
	if !ok {
		return result
	}
	if missing := slices.IndexFunc(fn.params, parameter.isRequired); missing >= 0 {
		name := fn.params[missing].name
		panic(failf(fn.from, "missing argument: %s", name).
			withHint("a top-level function is called without arguments, so give " + name + " a default"))
	}
	return e.call(nil, fn)
}

// enter goes one level deeper, on behalf of the code at a mark. After a failure nothing calls leave,
// so the stack still shows the way there.
func (e *evaluation) enter(at mark) {
	e.stack = append(e.stack, at)
	e.work += stepWork
	if len(e.stack) > maxDepth || e.interrupted.Load() {
		e.stop()
	}
}

func (e *evaluation) leave() { e.stack = e.stack[:len(e.stack)-1] }

func (e *evaluation) stop() {
	e.checkContext()
	panic(failf(nil, "calls or values are nested more than %d deep", maxDepth).
		withHint("look for a function that never stops calling itself, or a value defined by itself"))
}

// interrupt is the only method that another goroutine calls.
func (e *evaluation) interrupt() { e.interrupted.Store(true) }

// poll is for a loop that may run long without entering anything.
func (e *evaluation) poll() {
	if e.interrupted.Load() {
		e.checkContext()
	}
}

func (e *evaluation) checkContext() {
	if err := context.Cause(e.ctx); err != nil {
		panic(&failure{err: err})
	}
}

// here returns the innermost of the user's code that is under way, or nil.
func (e *evaluation) here() mark {
	for _, at := range slices.Backward(e.stack) {
		if at != nil {
			return at
		}
	}
	return nil
}

// run runs code one level deeper.
func (e *evaluation) run(at mark, body code, f *frame) val {
	e.enter(at)
	v := body(e, f)
	e.leave()
	return v
}

// force returns the value in a slot, item or field, and leaves it there in place of its thunk.
func (e *evaluation) force(at mark, cell *val) val {
	if t, ok := (*cell).(*thunk); ok {
		*cell = e.resolve(at, t)
	}
	return *cell
}

func (e *evaluation) resolve(at mark, t *thunk) val {
	if t.result == nil {
		t.result = e.run(at, t.code, t.env)
		t.code, t.env = nil, nil // the frame may be all that keeps a long chain of others alive
	}
	return t.result
}

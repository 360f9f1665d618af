// Package jsonnet evaluates Jsonnet on unforked go-jsonnet, several times faster than its own entry points.
//
// It parses each file once, rewrites the syntax tree into one that is cheaper to interpret
// (tune.go, format.go, capture.go), and hands that tree to any number of VMs (machine.go).
// Nothing that go-jsonnet shares between VMs is changed.
//
// A rewrite must give the stock result where the stock code succeeds, and fail where it fails.
// It need not fail with the same words: a failed evaluation is run again without rewrites,
// and that is the error which the user sees.
package jsonnet

import (
	"sync"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Engine holds what evaluations share. The zero value is ready, and it is safe for concurrent use.
type Engine struct {
	parses parseCache

	mu   sync.Mutex
	idle []*machine
}

// A File is the answer to an import.
type File struct {
	// Path is what std.thisFile gives. Frames of a file whose path is not absolute are left out of errors.
	Path    string
	Content []byte
	// Transient says that no other evaluation will read it, so its parse is not kept.
	Transient bool
}

// A Native is a function for std.native. Arguments and results have the types of encoding/json.
type Native struct {
	Name   string
	Params []ast.Identifier
	Call   func(args []any) (any, error)
}

// A Program is one evaluation. Its functions are called again if it fails.
type Program struct {
	Main File
	Vars map[string]string
	// Import is asked about every import that is evaluated, whether or not the parse is cached.
	Import  func(from, name string) (File, error)
	Natives []Native
	// Data serves std.extVar('$data')(key), at most once for a key.
	Data func(key string) (*Data, error)
	// Display returns the name of a path in messages.
	Display func(path string) string
	// Trace receives the messages of std.trace.
	Trace func(*diag.Diagnostic)
}

// Evaluate returns the result of p, with keys sorted. A top-level function is called without arguments.
func (e *Engine) Evaluate(p *Program) (value.Value, error) {
	run := e.settle(p, false)
	if run.err != nil {
		return value.Value{}, run.err
	}
	return fromJsonnet(run.result), nil
}

// EvaluateJSON returns the result of p as the jsonnet command prints it.
func (e *Engine) EvaluateJSON(p *Program) (string, error) {
	run := e.settle(p, true)
	return run.printed, run.err
}

// settle returns the run that counts, whose error is a diagnostic.
func (e *Engine) settle(p *Program, printed bool) *run {
	r := e.run(p, rewrites{tune: true}, printed)
	if r.err != nil && !hasPosition(r.cause) {
		r = e.run(p, rewrites{}, printed)
	}
	r.reportTraces()
	if r.err != nil {
		r.err = e.explain(r)
	}
	return r
}

func (e *Engine) run(p *Program, how rewrites, printed bool) *run {
	m := e.take()
	defer e.release(m)
	r := &run{Program: p, parses: &e.parses, how: how}
	m.evaluate(r, printed)
	return r
}

func (e *Engine) take() *machine {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == 0 {
		return newMachine()
	}
	m := e.idle[len(e.idle)-1]
	e.idle = e.idle[:len(e.idle)-1]
	return m
}

func (e *Engine) release(m *machine) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, m)
}

// Package jsonnet evaluates Jsonnet, with the results of go-jsonnet or of C++ Jsonnet.
//
// A file is parsed once (package syntax) and compiled into Go closures (compile*.go). Variables become
// slots of frames, and literals become constants. Code and constants never change, so all evaluations of an
// Engine share them; everything else belongs to one evaluation, which runs on one goroutine and needs no locks.
//
// Values (value.go, text.go, array.go, object.go, function.go) are lazy: a slot, item or field is computed
// when it is first read. Data from outside, such as the inventory, is converted in the same way (data.go).
// A value carries a mark of where it came from, which it takes into the result (export.go).
//
// The standard library is go-jsonnet's own Jsonnet code, compiled one function at a time (library.go).
// Natives (std_*.go) stand in for what is built in or slow, and leave odd arguments to that code.
//
// Go cannot recover from a stack overflow, so whatever recurses goes through evaluation.enter, which counts
// the depth, notices cancellation and keeps the trace. An error is a panic with a failure (failure.go);
// Jsonnet cannot catch one, so it is recovered in one place.
package jsonnet

import (
	"context"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Mode says whose results to give where the two evaluators differ.
type Mode uint8

// The modes.
const (
	Go  Mode = iota // go-jsonnet 0.22
	CPP             // C++ Jsonnet 0.21, which Kapitan runs
)

// An Engine holds the code that evaluations share. The zero value is ready, and it is safe for concurrent use.
type Engine struct {
	libraries [CPP + 1]library
	units     unitCache
}

// A File is the answer to an import.
type File struct {
	// Path is what std.thisFile gives. Code in a file whose path is not absolute is left out of errors.
	Path    string
	Content []byte
	// Transient says that no other evaluation will read it, so its code is not kept.
	Transient bool
}

// A Native is a function for std.native. An error without a position gets that of the call.
type Native struct {
	Name   string
	Params []string
	Call   func(args []value.Value) (*Data, error)
}

// A Program is one evaluation.
type Program struct {
	Main File
	Mode Mode
	// KeepLineEnds leaves CRLF in the strings of Main, as the mode CPP always does.
	KeepLineEnds bool
	Vars         map[string]string
	// Import is asked once about every import that is evaluated, whether or not its code is cached.
	Import  func(from, name string) (File, error)
	Natives []Native
	// Display returns the name of a path in messages and positions.
	Display func(path string) string
	// Trace receives the messages of std.trace.
	Trace func(*diag.Diagnostic)
}

// Evaluate returns the result of p, with keys sorted. A top-level function is called without arguments.
//
// Each key and value has the position that made it. A scalar that a native gave and that
// nothing changed also keeps its spelling and style.
func (g *Engine) Evaluate(ctx context.Context, p *Program) (result value.Value, err error) {
	err = g.run(ctx, p, func(output *walk, v val) { output.export(&result, v, markAt(diag.Pos{File: p.Display(p.Main.Path)})) })
	return result, err
}

// EvaluateJSON returns the result of p as the jsonnet command prints it.
func (g *Engine) EvaluateJSON(ctx context.Context, p *Program) (printed []byte, err error) {
	err = g.run(ctx, p, func(output *walk, v val) { printed = append(output.json(v, printedLayout()), '\n') })
	return printed, err
}

func (g *Engine) run(ctx context.Context, p *Program, write func(*walk, val)) error {
	e := newEvaluation(ctx, g, p)
	defer context.AfterFunc(ctx, e.interrupt)()
	running.Add(1)
	defer running.Add(-1)
	failed := catch(func() {
		e.checkContext()
		write(&e.output, e.main())
	})
	if failed != nil {
		return e.explain(failed)
	}
	return nil
}

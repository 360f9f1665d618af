// Package bridge runs the project's Python, which is kadet components and Jinja2 filter
// files, in a python3 child that has a stand-in for the kapitan package.
//
// The two sides exchange JSON messages, one a line; python/purser_bridge/channel.py has their form.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Interpreter is the Python of one run. On Linux it starts once, and forks the process of each Bridge.
// It is safe for concurrent use.
type Interpreter struct {
	Program string
	Dir     string // the project folder
	parent  parent
}

// Close ends what the Interpreter started. Its bridges must be closed first.
func (i *Interpreter) Close() { i.parent.close() }

// A Host is what a Bridge works for.
type Host interface {
	// Answer serves a call from Python. An error is raised there, unless it is an Abort.
	Answer(ctx context.Context, call string, args value.Value) (Answer, error)
	// Display returns the name of a path for messages and positions.
	Display(path string) string
}

// An Answer is the result of a call from Python.
type Answer struct {
	Value value.Value
	// KeepBare lets the strings that had no quotes, and would get them, come back as they were.
	// It is for a program's output: the inventory's bare 1e3 is a string.
	KeepBare bool
}

// An Abort is an error that ends the process, so that the project's code cannot catch it.
type Abort struct{ Cause error }

func (a Abort) Error() string { return a.Cause.Error() }

// A Bridge is one Python process, started on the first call. Targets cannot share one:
// generators read the target's name on import, and keep registries in globals.
type Bridge struct {
	interpreter *Interpreter
	host        Host
	child       *child
	// The errors that the child was given, by the id with which it reports one that nothing caught.
	raised []error
}

// New returns a Bridge. It starts nothing.
func New(interpreter *Interpreter, host Host) *Bridge {
	return &Bridge{interpreter: interpreter, host: host}
}

// IsRunning reports whether the next call finds what earlier ones left.
func (b *Bridge) IsRunning() bool { return b.child != nil }

// Close ends the process, and returns the end of what it printed.
func (b *Bridge) Close() (printed string) {
	if b.child != nil {
		printed, b.child = b.child.stop(), nil
	}
	return printed
}

// Call runs a handler of serve.py. Bridges whose first calls are equal share the work on it, until it asks its Host something.
func (b *Bridge) Call(ctx context.Context, name string, args ...value.Value) (value.Value, error) {
	line, err := encoder{}.encode(request(name, args...))
	if err != nil {
		return value.Value{}, err
	}
	if b.child == nil {
		if b.child = b.interpreter.fork(ctx, line); b.child != nil {
			line = nil
		} else if b.child, err = b.interpreter.start(ctx); err != nil {
			return value.Value{}, cmp.Or(context.Cause(ctx), err)
		}
	}
	defer context.AfterFunc(ctx, b.child.kill)()
	reply, err := b.converse(ctx, line)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		b.child.discard()
		b.child = nil // a later step gets a new one
		return value.Value{}, err
	}
	if failure, failed := reply.Lookup("error"); failed {
		return value.Value{}, b.pythonError(failure)
	}
	return reply.Get("result"), nil
}

func request(name string, args ...value.Value) value.Value {
	return value.NewMap(value.Field("call", value.NewString(name)), value.Field("args", value.NewList(args...)))
}

// converse sends line, and answers the child's own calls until the reply comes.
func (b *Bridge) converse(ctx context.Context, line []byte) (reply value.Value, err error) {
	for {
		message, err := b.child.roundTrip(line)
		call, isCall := message.Lookup("call")
		if err != nil || !isCall {
			return message, err
		}
		if line, err = b.answer(ctx, call.Text(), message.Get("args")); err != nil {
			return value.Value{}, err
		}
	}
}

func (b *Bridge) answer(ctx context.Context, call string, args value.Value) (line []byte, err error) {
	answer, err := b.host.Answer(ctx, call, args)
	if err == nil {
		return encoder{markBare: answer.KeepBare}.encode(value.NewMap(value.Field("result", answer.Value)))
	}
	if abort, ok := errors.AsType[Abort](err); ok {
		return nil, abort.Cause
	}
	b.raised = append(b.raised, err)
	return encoder{}.encode(value.NewMap(value.Field("error", value.NewMap(
		value.Field("message", value.NewString(err.Error())),
		value.Field("id", value.NewInt(int64(len(b.raised)-1))),
	))))
}

// pythonError turns the description that failure.py makes into diagnostics.
func (b *Bridge) pythonError(failure value.Value) error {
	var pos diag.Pos
	if file := failure.Get("file").Text(); file != "" {
		line, _ := failure.Get("line").Int()
		pos = diag.Pos{File: b.host.Display(file), Line: int(line)}
	}
	inProject := fmt.Sprintf(`File "%s%c`, b.interpreter.Dir, filepath.Separator)
	traceback := strings.ReplaceAll(strings.TrimSpace(failure.Get("traceback").Text()), inProject, `File "`)
	if id, ok := failure.Get("id").Int(); ok && id >= 0 && int(id) < len(b.raised) {
		return calledFrom(b.raised[id], pos, traceback)
	}
	return diag.Errorf(pos, "%s", failure.Get("message").Text()).WithDetail(traceback).
		WithHint(failure.Get("hint").Text()).About(failure.Get("subject").Text())
}

// calledFrom returns one of purser's own errors, with the Python that led to it.
func calledFrom(err error, pos diag.Pos, traceback string) error {
	return diag.Map(err, func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			d.Pos = pos
		}
		d.Detail = strings.TrimSpace(d.Detail + "\n" + traceback)
	})
}

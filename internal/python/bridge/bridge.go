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

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Bridge is one target's interpreter, started on the first call. Targets cannot share one:
// generators read the target's name on import, and keep registries in globals.
type Bridge struct {
	host    input.Host
	purpose string  // for messages
	parent  *Parent // may be nil
	child   *child
	// The errors that the child was given, by the id with which it reports one that nothing caught.
	raised []error
}

// New returns a Bridge for kadet components. The targets of a run share parent.
func New(host input.Host, parent *Parent) *Bridge {
	return &Bridge{host: host, purpose: "kadet", parent: parent}
}

// RunComponent runs the kadet component in folder, and returns what its main function returns.
func (b *Bridge) RunComponent(ctx context.Context, folder string, params value.Value) (value.Value, error) {
	result, err := b.call(ctx, "run_component", value.NewString(folder), params)
	if err != nil || b.parent == nil {
		return result, err
	}
	file, err := b.call(ctx, "kadet_file")
	if file.Text() != "" {
		b.parent.kadetFile.CompareAndSwap(nil, &file)
	}
	return result, err
}

// Close ends the child, and reports what it printed as a note.
func (b *Bridge) Close() error {
	if b.child == nil {
		return nil
	}
	if printed := b.child.stop(); printed != "" {
		b.host.Warn(diag.Notef(diag.Pos{}, "%s printed:", b.purpose).WithDetail(printed))
	}
	b.child = nil
	return nil
}

// call runs a handler of serve.py, which may read and write any file.
func (b *Bridge) call(ctx context.Context, name string, args ...value.Value) (value.Value, error) {
	if b.child == nil {
		if err := b.start(ctx); err != nil {
			return value.Value{}, err
		}
	}
	defer context.AfterFunc(ctx, b.child.kill)()
	result, err := b.exchange(ctx, name, args...)
	if ctx.Err() != nil {
		b.discard()
		err = context.Cause(ctx)
	}
	return result, cmp.Or(err, b.host.Untracked(b.purpose))
}

func (b *Bridge) start(ctx context.Context) error {
	if err := b.host.Untracked(b.purpose); err != nil {
		return err
	}
	settings := b.host.Settings()
	var err error
	if b.child = b.parent.fork(ctx, settings.Dir); b.child == nil {
		b.child, err = startChild(ctx, settings.Dir)
	}
	if err == nil {
		defer context.AfterFunc(ctx, b.child.kill)()
		_, err = b.exchange(ctx, "begin",
			value.NewString(settings.Target), stringList(settings.SearchPaths), stringList(settings.SearchFlag))
	}
	if err != nil {
		b.discard()
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// discard drops a child that cannot go on, so that a later step gets a new one.
func (b *Bridge) discard() {
	if b.child != nil {
		b.child.discard()
		b.child = nil
	}
}

// exchange sends a call, and answers the child's own calls until the reply comes.
func (b *Bridge) exchange(ctx context.Context, name string, args ...value.Value) (value.Value, error) {
	c := b.child
	message := request(name, args...)
	var enc encoder
	for {
		reply, err := roundTrip(c, enc, message)
		if err != nil {
			b.discard()
			return value.Value{}, err
		}
		if failure, failed := reply.Lookup("error"); failed {
			return value.Value{}, b.pythonError(failure)
		}
		if result, done := reply.Lookup("result"); done {
			return result, nil
		}
		message, enc.markBare = b.answer(ctx, reply), reply.Get("call").Text() == "helm_template"
	}
}

func request(name string, args ...value.Value) value.Value {
	return value.NewMap(value.Field("call", value.NewString(name)), value.Field("args", value.NewList(args...)))
}

func roundTrip(c *child, enc encoder, message value.Value) (value.Value, error) {
	if err := c.send(enc, message); err != nil {
		return value.Value{}, err
	}
	line, err := c.receive()
	if err != nil {
		return value.Value{}, err
	}
	return decode(line)
}

func (b *Bridge) answer(ctx context.Context, call value.Value) value.Value {
	result, err := b.serve(ctx, call.Get("call").Text(), call.Get("args"))
	if err == nil {
		return value.NewMap(value.Field("result", result))
	}
	b.raised = append(b.raised, err)
	return value.NewMap(value.Field("error", value.NewMap(
		value.Field("message", value.NewString(err.Error())),
		value.Field("id", value.NewInt(int64(len(b.raised)-1))),
	)))
}

// pythonError turns the description that failure.py makes into diagnostics.
func (b *Bridge) pythonError(failure value.Value) error {
	var pos diag.Pos
	if file := failure.Get("file").Text(); file != "" {
		line, _ := failure.Get("line").Int()
		pos = diag.Pos{File: b.host.Display(file), Line: int(line)}
	}
	inProject := fmt.Sprintf(`File "%s%c`, b.host.Settings().Dir, filepath.Separator)
	traceback := strings.ReplaceAll(strings.TrimSpace(failure.Get("traceback").Text()), inProject, `File "`)
	if id, ok := failure.Get("id").Int(); ok && id >= 0 && int(id) < len(b.raised) {
		return calledFrom(b.raised[id], pos, traceback)
	}
	return diag.Errorf(pos, "%s", failure.Get("message").Text()).WithDetail(traceback).WithHint(failure.Get("hint").Text())
}

// calledFrom returns one of purser's own errors, with the Python that led to it.
func calledFrom(err error, pos diag.Pos, traceback string) error {
	var all []error
	for _, d := range diag.All(err) {
		if d.Pos.File == "" {
			d.Pos = pos
		}
		all = append(all, d.WithDetail(strings.TrimSpace(d.Detail+"\n"+traceback)))
	}
	return errors.Join(all...)
}

package tree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// maxWork bounds the values that one target reads, compares or copies: reading stores nothing, so it may repeat itself.
	maxWork = codec.MaxValues
	// The context is looked at after this much work.
	workPerCheck = 4096
)

// errBroken is for a value that needs one whose fault has been reported.
var errBroken = errors.New("it needs a value that has an error")

// errUnset is wrapped by the error for a path that meets ???.
var errUnset = errors.New("is still " + model.Unset)

// A Host is all that resolvers see beside the tree.
type Host interface {
	LookupEnv(name string) (string, bool)
	// ReadFile takes a path from the project folder. found is false unless that is a regular file.
	ReadFile(path string) (data []byte, found bool, err error)
	// Quoting is for the YAML that resolvers print.
	Quoting() codec.Quoting
	// Custom runs the repository's own resolver of that name, if there is one.
	Custom(c *Call) (result Operand, found bool, err error)
	// CustomNames returns the names of those, as far as they are known without running code.
	CustomNames() []string
}

// A Resolver builds one class or one target. It is not safe for concurrent use.
//
// A fault is reported by the value that holds it. The values that need that one fail in silence
// and the others carry on, so one run finds every independent fault, once.
type Resolver struct {
	ctx  context.Context
	host Host
	root *Node

	stack    []*Node // the expressions that are being worked on
	depth    int     // of the Go stack
	catchers int     // the callers that will deal with a fault, which is then not the target's
	epoch    int     // counts the changes other than settling
	volatile int     // counts the results that may differ when they are read again

	done, nextCheck int
	builtText       int
	stored          model.Size

	errs     []error
	fatal    error // it ends all work
	warnings []*diag.Diagnostic

	tracing    bool
	traced     *Node // the expression whose references are being noted
	references []model.Reference
	callers    map[*Node]*Node // of each result of merge, the value that it is for
}

// NewResolver returns a Resolver whose tree is the mapping start. With tracing, values keep the history that Explain needs.
func NewResolver(ctx context.Context, host Host, start Term, tracing bool) *Resolver {
	return &Resolver{ctx: ctx, host: host, root: looseNode(nil, start), tracing: tracing, callers: map[*Node]*Node{}}
}

// Merged returns the tree as it is merged so far.
func (r *Resolver) Merged() Term { return r.root.Snapshot() }

// Err returns the faults that were found so far.
func (r *Resolver) Err() error { return errors.Join(append(r.errs, r.fatal)...) }

// Warnings returns the warnings so far.
func (r *Resolver) Warnings() []*diag.Diagnostic { return r.warnings }

func (r *Resolver) warn(warning *diag.Diagnostic) {
	if len(r.warnings) < model.MaxErrors {
		r.warnings = append(r.warnings, warning)
	}
}

// keep records a fault and reports whether the work goes on. If not, the fault is the caller's to return.
func (r *Resolver) keep(err error) bool {
	if r.catchers > 0 || r.fatal != nil {
		return false
	}
	if !errors.Is(err, errBroken) {
		r.errs = append(r.errs, err)
	}
	if len(r.errs) >= model.MaxErrors {
		r.fatal, r.errs = err, r.errs[:len(r.errs)-1]
	}
	return r.fatal == nil
}

// catching runs work whose faults are not the target's.
func (r *Resolver) catching(work func() error) error {
	r.catchers++
	defer func() { r.catchers-- }()
	return work()
}

// wantsHints reports whether a fault is worth the search for the nearest name.
func (r *Resolver) wantsHints() bool { return r.catchers == 0 && len(r.errs) < model.MaxSuggestions }

func (r *Resolver) fault(at *Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(at.value.Pos(), format, args...)
}

// refuse ends all work, because the target is past a limit at n.
func (r *Resolver) refuse(n *Node, exceeded model.Limit) error {
	if r.fatal == nil {
		r.fatal = exceeded.Refusal(placeOf(n.key, n.value), n.name())
	}
	return r.fatal
}

// work accounts for that many values before they are handled.
func (r *Resolver) work(at *Node, values int) error {
	if r.done += values; r.done > maxWork {
		if len(r.stack) > 0 {
			at = r.stack[0]
		}
		return r.refuse(at, model.TooManyValues)
	}
	if r.done >= r.nextCheck && r.fatal == nil {
		r.fatal, r.nextCheck = context.Cause(r.ctx), r.done+workPerCheck
	}
	return r.fatal
}

// spendText accounts for text before it is allocated.
func (r *Resolver) spendText(at *Node, length int) error {
	if r.builtText += length; r.builtText > codec.MaxTextBytes {
		return r.refuse(at, model.TooMuchText)
	}
	return nil
}

// admit accounts for v, which is to stand at n.
func (r *Resolver) admit(n *Node, v value.Value) error {
	size := model.Measure(&v)
	if size.Depth > 0 {
		size.Depth += n.depth()
	}
	size.Values-- // the expression was one
	r.stored.Add(size)
	if exceeded := r.stored.Exceeds(); exceeded != model.WithinLimits {
		return r.refuse(n, exceeded)
	}
	return nil
}

// enter accounts for one level of recursion, which leave ends unless there is an error.
func (r *Resolver) enter(at *Node) error {
	if r.depth >= model.MaxChain {
		if len(r.stack) > 0 {
			at = r.stack[0]
		}
		return r.refuse(at, model.TooLong)
	}
	if err := r.work(at, 1); err != nil {
		return err
	}
	r.depth++
	return nil
}

func (r *Resolver) leave() { r.depth-- }

// cycle describes the expressions from n upwards.
func (r *Resolver) cycle(n *Node) error {
	if r.catchers > 0 {
		return r.fault(n, "%s needs its own value", n.name())
	}
	var links []model.Link
	for _, waiting := range slices.Compact(slices.Clone(r.stack[slices.Index(r.stack, n):])) {
		links = append(links, model.Link{Name: waiting.name(), Pos: waiting.value.Pos(), Text: fmt.Sprint("is ", schema.Excerpt(waiting.value.Text()))})
	}
	return model.ReferenceCycle(links)
}

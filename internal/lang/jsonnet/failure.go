package jsonnet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	shownFrames  = 12
	listedFields = 10
)

// A failure is what the evaluator panics with.
type failure struct {
	at  mark // if nil, the innermost of the user's code that is under way
	err error
}

func failf(at mark, format string, args ...any) *failure {
	return &failure{at, diag.Newf(format, args...)}
}

func (f *failure) withHint(hint string) *failure {
	return &failure{f.at, diag.All(f.err)[0].WithHint(hint)}
}

// raised is the failure of an error expression or an assertion. The text is left as it is:
// it may hold a secret, which is hidden later only if it can still be found.
func raised(at mark, text string) *failure {
	message, detail, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if message == "" {
		message = "error raised without a message"
	}
	return &failure{at, &diag.Diagnostic{Message: message, Detail: detail}}
}

func wrongKind(at mark, what string, want kind, got val) *failure {
	return failf(at, "%s must be %s, not %s", what, want.withArticle(), got.kind().withArticle())
}

func noSuchField(at mark, name string, fields []string) *failure {
	hint := suggest.Hint(name, fields)
	switch {
	case hint != "":
	case len(fields) == 0:
		hint = "the object is empty"
	default:
		hint = "it has " + suggest.List(fields, listedFields)
	}
	return failf(at, "the object has no field %q", name).withHint(hint)
}

// catch returns the failure that ends f, if one does.
func catch(f func()) (failed *failure) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if failed, ours = cause.(*failure); !ours {
				panic(cause)
			}
		}
	}()
	f()
	return nil
}

// explain gives a failure its position and trace. A fault that is already placed, in another file, stays as it is.
func (e *evaluation) explain(f *failure) error {
	if cause := context.Cause(e.ctx); cause != nil && errors.Is(f.err, cause) {
		return f.err
	}
	frames := e.frames(f.at)
	return diag.Map(f.err, func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			d.Pos = frames[0]
			d.Detail = strings.TrimSpace(d.Detail + "\n" + callers(frames) + e.output.describe())
		}
	})
}

// frames returns at least one position, innermost first, and one for each run of them on a line.
func (e *evaluation) frames(innermost mark) []diag.Pos {
	var frames []diag.Pos
	for _, at := range slices.Backward(append(e.stack, innermost)) {
		if pos := positionOf(at); pos.File != "" {
			frames = append(frames, pos)
		}
	}
	if len(frames) > 0 {
		return slices.CompactFunc(frames, func(a, b diag.Pos) bool { return a.File == b.File && a.Line == b.Line })
	}
	for _, step := range slices.Backward(e.output.path) {
		if pos := positionOf(step.at); pos.File != "" {
			return []diag.Pos{pos}
		}
	}
	return []diag.Pos{{File: e.Display(e.Main.Path)}}
}

func callers(frames []diag.Pos) string {
	var lines strings.Builder
	for i := 1; i < len(frames); i++ {
		if skipped := len(frames) - shownFrames; i == shownFrames/2 && skipped > 1 {
			fmt.Fprintf(&lines, "... %d more\n", skipped)
			i += skipped
		}
		fmt.Fprintf(&lines, "from %s\n", frames[i])
	}
	return lines.String()
}

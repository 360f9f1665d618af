package jsonnet

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/pkg/diag"
)

const shownFrames = 12

func hasPosition(err error) bool {
	return err != nil && !slices.ContainsFunc(diag.All(err), func(d *diag.Diagnostic) bool { return d.Pos.File == "" })
}

// explain turns the error of a run without rewrites into a diagnostic at the innermost of the user's frames.
func (e *Engine) explain(r *run) error {
	if hasPosition(r.cause) {
		return r.cause
	}
	file := diag.Pos{File: r.Display(r.Main.Path)}
	failure, ok := errors.AsType[jsonnet.RuntimeError](r.err)
	if !ok {
		reason, _, _ := strings.Cut(strings.TrimPrefix(r.err.Error(), "(CRASH) "), "\n")
		return diag.Errorf(file, "go-jsonnet failed on this file: %s", reason)
	}
	frames := userFrames(failure.StackTrace)
	var at ast.LocationRange
	if len(frames) > 0 {
		at = frames[0]
	}
	var found []*diag.Diagnostic
	if r.cause != nil {
		found = diag.All(r.cause)
	} else {
		found = append(found, e.describe(r, failure, &at))
	}
	var all []error
	for _, d := range found {
		if d.Pos.File == "" {
			d.Pos = position(at, r.Display(cmp.Or(at.FileName, r.Main.Path)))
			d.Detail = strings.TrimSpace(d.Detail + "\n" + r.callers(frames) + outputPath(failure.StackTrace))
		}
		all = append(all, d)
	}
	if len(all) == 1 {
		return all[0]
	}
	return errors.Join(all...)
}

// userFrames returns the frames in the user's files, innermost first and one for each run of frames on a line.
func userFrames(trace []jsonnet.TraceFrame) []ast.LocationRange {
	var frames []ast.LocationRange
	for _, frame := range slices.Backward(trace) {
		if frame.Loc.IsSet() && filepath.IsAbs(frame.Loc.FileName) {
			frames = append(frames, frame.Loc)
		}
	}
	return slices.CompactFunc(frames, func(a, b ast.LocationRange) bool {
		return a.FileName == b.FileName && a.Begin.Line == b.Begin.Line
	})
}

func (r *run) callers(frames []ast.LocationRange) string {
	var lines strings.Builder
	for i := 1; i < len(frames); i++ {
		if skipped := len(frames) - shownFrames; i == shownFrames/2 && skipped > 1 {
			fmt.Fprintf(&lines, "... %d more\n", skipped)
			i += skipped
		}
		fmt.Fprintf(&lines, "from %s\n", position(frames[i], r.Display(frames[i].FileName)))
	}
	return lines.String()
}

// outputPath says which part of the result was being written out, from the frames that the VM adds for that.
func outputPath(trace []jsonnet.TraceFrame) string {
	var path []string
	for _, frame := range trace {
		if quoted, ok := strings.CutPrefix(frame.Loc.FileName, "Field "); ok {
			name, _ := strconv.Unquote(quoted)
			path = append(path, "."+name)
		} else if n, ok := strings.CutPrefix(frame.Loc.FileName, "Array element "); ok {
			path = append(path, "["+n+"]")
		} else if frame.Loc.IsSet() && len(path) > 0 {
			break
		}
	}
	if len(path) == 0 {
		return ""
	}
	if len(path) > shownFrames {
		path = append(path[:shownFrames], "...")
	}
	return "while evaluating " + strings.TrimPrefix(strings.Join(path, ""), ".")
}

// position converts the start of a range, whose column counts bytes.
func position(at ast.LocationRange, name string) diag.Pos {
	if !at.IsSet() {
		return diag.Pos{File: name}
	}
	line := sourceLine(at, at.Begin.Line)
	return diag.Pos{File: name, Line: at.Begin.Line, Column: 1 + utf8.RuneCountInString(line[:min(len(line), at.Begin.Column-1)])}
}

func sourceLine(at ast.LocationRange, line int) string {
	if at.File == nil || line < 1 || line > len(at.File.Lines) {
		return ""
	}
	return at.File.Lines[line-1]
}

// lowerFirst leaves a word that is all capitals, such as JSON.
func lowerFirst(message string) string {
	if len(message) > 1 && unicode.IsUpper(rune(message[0])) && message[0] < utf8.RuneSelf && !unicode.IsUpper(rune(message[1])) {
		return strings.ToLower(message[:1]) + message[1:]
	}
	return message
}

// A traceLog keeps what std.trace writes, one message for each Write.
type traceLog []string

func (t *traceLog) Write(message []byte) (int, error) {
	*t = append(*t, string(message))
	return len(message), nil
}

// reportTraces parses the VM's "TRACE: FILE:LINE MESSAGE".
func (r *run) reportTraces() {
	for _, trace := range r.traces {
		var pos diag.Pos
		message := strings.TrimSuffix(strings.TrimPrefix(trace, "TRACE: "), "\n")
		for i := range message {
			digits, rest, _ := strings.Cut(message[i+1:], " ")
			if line, err := strconv.Atoi(digits); message[i] == ':' && err == nil {
				pos, message = diag.Pos{File: r.Display(message[:i]), Line: line}, rest
				break
			}
		}
		first, more, _ := strings.Cut(message, "\n")
		r.Trace(diag.Notef(pos, "trace: %s", first).WithDetail(more))
	}
}

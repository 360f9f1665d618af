package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/purser-dev/purser/pkg/diag"
)

// A message about more targets than this names only the first ones.
const targetsNamed = 5

// A reporter owns standard error: diagnostics, plain lines and the progress line. It is safe for concurrent use.
type reporter struct {
	terminal terminal

	mu         sync.Mutex
	w          io.Writer
	showStatus bool
}

func newReporter(w io.Writer) *reporter { return &reporter{w: w, terminal: terminalOf(w)} }

// report prints diagnostics, each once.
func (r *reporter) report(all ...*diag.Diagnostic) {
	files := sourceLines{}
	for _, d := range diag.Merge(all) {
		r.write(r.format(d, files))
	}
}

// say prints one line.
func (r *reporter) say(format string, args ...any) { r.write(fmt.Sprintf(format, args...) + "\n") }

// status replaces the progress line, which only a terminal shows. The next message erases it.
func (r *reporter) status(text string) {
	if r.terminal.width == 0 {
		return
	}
	line := []rune(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.showStatus = true
	fmt.Fprint(r.w, "\r\x1b[K"+string(line[:min(len(line), r.terminal.width-1)]))
}

func (r *reporter) write(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.showStatus {
		text, r.showStatus = "\r\x1b[K"+text, false
	}
	fmt.Fprint(r.w, text)
}

func (r *reporter) format(d *diag.Diagnostic, files sourceLines) string {
	paint := r.terminal.paint
	colour := [...]string{diag.Error: red, diag.Warning: yellow, diag.Note: cyan}[d.Severity]
	var b strings.Builder
	if d.Pos.File != "" {
		b.WriteString(paint(bold, d.Pos.String()+":") + " ")
	}
	fmt.Fprintf(&b, "%s %s\n", paint(bold+";"+colour, d.Severity.String()+":"), d.Message)
	if len(d.Targets) > 0 {
		fmt.Fprintf(&b, "  %s\n", describeTargets(d.Targets))
	}
	if line, indent, ok := files.excerpt(d); ok {
		number := fmt.Sprintf("  %d", d.Pos.Line)
		fmt.Fprintf(&b, "%s %s\n", paint(dim, number+" |"), line)
		if d.Pos.Column > 0 {
			fmt.Fprintf(&b, "%s %*s%s\n", paint(dim, strings.Repeat(" ", len(number))+" |"), indent, "", paint(colour, "^"))
		}
	}
	for line := range strings.Lines(d.Detail) {
		b.WriteString(strings.TrimRight("  "+line, " \r\n") + "\n")
	}
	if d.Hint != "" {
		fmt.Fprintf(&b, "  %s %s\n", paint(green, "hint:"), d.Hint)
	}
	return b.String()
}

func describeTargets(names []string) string {
	switch {
	case len(names) == 1:
		return "in target " + names[0]
	case len(names) <= targetsNamed:
		return "in targets " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("in targets %s and %d more", strings.Join(names[:targetsNamed], ", "), len(names)-targetsNamed)
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

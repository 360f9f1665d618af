package cli

import (
	"fmt"
	"io"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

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
	if len(all) > 0 {
		r.write(diag.Printer{Source: files.TextsIn("."), Colour: r.terminal.colour}.Format(all...))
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

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

const (
	bold  = "1"
	red   = "31"
	green = "32"
	cyan  = "36"
)

// A terminal is what a stream can show. The zero value is a pipe or a file.
type terminal struct {
	width  int // zero if the stream is not a terminal
	colour bool
}

func terminalOf(w io.Writer) terminal {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return terminal{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return terminal{width: width, colour: os.Getenv("NO_COLOR") == ""}
}

func (t terminal) paint(style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

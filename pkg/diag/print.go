package diag

import (
	"fmt"
	"strings"
)

// A message about more targets than this names only the first ones.
const targetsNamed = 5

const bold, dim, red, green, yellow, cyan = "1", "2", "31", "32", "33", "36"

// A Printer turns diagnostics into the text that the command shows.
type Printer struct {
	// Source returns the text of a file, or "", for the line that a message quotes. It may be nil.
	Source func(file string) string
	// Colour adds a terminal's escape codes.
	Colour bool
}

// Format returns the diagnostics in the order of Merge, each once.
func (p Printer) Format(all ...*Diagnostic) string {
	var b strings.Builder
	files := sourceLines{}
	for _, d := range Merge(all) {
		for _, text := range []*string{&d.Pos.File, &d.Message, &d.Detail, &d.Hint} {
			*text = strings.Map(harmless, strings.ReplaceAll(*text, "\r\n", "\n"))
		}
		b.WriteString(p.format(d, files))
	}
	return b.String()
}

// harmless keeps users' text from driving the terminal.
func harmless(r rune) rune {
	if r == '\n' || r == '\t' {
		return r
	}
	return visible(r)
}

func (p Printer) paint(style, text string) string {
	if !p.Colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p Printer) format(d *Diagnostic, files sourceLines) string {
	paint := p.paint
	colour := [...]string{Error: red, Warning: yellow, Note: cyan}[d.Severity]
	var b strings.Builder
	if d.Pos.File != "" {
		b.WriteString(paint(bold, d.Pos.String()+":") + " ")
	}
	fmt.Fprintf(&b, "%s %s\n", paint(bold+";"+colour, d.Severity.String()+":"), d.Message)
	if len(d.Targets) > 0 {
		fmt.Fprintf(&b, "  %s\n", describeTargets(d.Targets))
	}
	if line, indent, ok := files.excerpt(d, p.Source); ok {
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

package cli

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/purser-dev/purser/internal/config"
)

// version is set by the Makefile through the linker.
var version string

const purpose = "purser compiles an inventory of YAML classes, with Jsonnet, Jinja2, Helm and more, into each target's files."

func writeVersion(w io.Writer) error {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	_, err := fmt.Fprintf(w, "purser %s (%s, %s/%s, matches Kapitan %s)\n", name, runtime.Version(), runtime.GOOS, runtime.GOARCH, config.KapitanVersion)
	return err
}

func writeOverview(w io.Writer) error {
	var b strings.Builder
	b.WriteString(purpose + "\n\n")
	b.WriteString("Usage:\n  purser COMMAND [FLAG...]\n\nCommands:\n")
	for _, c := range commands() {
		if !c.hidden {
			fmt.Fprintf(&b, "  %s\t%s\n", strings.TrimSuffix(c.name+", "+c.alias, ", "), c.summary)
		}
	}
	writeFlags(&b, globalFlags(nil, nil))
	b.WriteString("\nExamples:\n  purser init --directory demo\n  purser compile -t prod\n  purser compile --help\n")
	return writeColumns(w, b.String())
}

func (c command) usage() string {
	words := []string{"purser", c.name}
	if c.optional != "" { // before the flags, since one that takes a list would take it too
		words = append(words, "["+c.optional+"]")
	}
	return strings.Join(append(append(words, "[FLAG...]"), c.positionals...), " ")
}

func (c command) writeHelp(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "purser %s: %s\n\nUsage:\n  %s\n", c.name, c.summary, c.usage())
	writeFlags(&b, append(c.flags, helpFlag(nil)))
	b.WriteString("\nExamples:\n")
	for _, example := range c.examples {
		fmt.Fprintf(&b, "  %s\n", example)
	}
	return writeColumns(w, b.String())
}

func writeFlags(b *strings.Builder, flags []config.Flag) {
	b.WriteString("\nFlags:\n")
	for _, f := range flags {
		if !f.Unlisted {
			fmt.Fprintf(b, "  %s\t%s\n", synopsis(f), description(f))
		}
	}
}

func synopsis(f config.Flag) string {
	text := "--" + f.Name
	if f.Negatable {
		text = "--[no-]" + f.Name
	}
	if f.Short != "" {
		text = "-" + f.Short + ", " + text
	}
	meta := f.Meta
	if meta == "" && f.Choices != nil {
		meta = "NAME"
	}
	switch f.Into.Kind {
	case config.SwitchKind:
		return text
	case config.ListKind:
		return text + " " + meta + "..."
	case config.OptionalListKind:
		return text + " [" + meta + "...]"
	case config.OptionalTextKind:
		return text + " [" + meta + "]"
	default:
		return text + " " + meta
	}
}

func description(f config.Flag) string {
	var notes []string
	if f.Choices != nil {
		notes = append(notes, strings.Join(f.Choices, "|"))
	}
	if f.Into.Kind == config.SwitchKind && f.Preset != nil {
		notes = append(notes, "on by default")
	} else if f.Preset != nil {
		notes = append(notes, "default "+strings.Join(f.Preset, " "))
	}
	if f.Env != "" {
		notes = append(notes, "$"+f.Env)
	}
	if notes == nil {
		return f.Usage
	}
	return f.Usage + " (" + strings.Join(notes, "; ") + ")"
}

func writeColumns(w io.Writer, text string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(columns, text); err != nil {
		return err
	}
	return columns.Flush()
}

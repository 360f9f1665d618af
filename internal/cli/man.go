package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/purser-dev/purser/internal/config"
)

func manCommand() command {
	return command{
		name: "man", summary: "print the man page", hidden: true,
		examples: []string{"purser man | man -l -"},
		run: func(_ context.Context, in *invocation) error {
			_, err := io.WriteString(in.Out, manPage())
			return err
		},
	}
}

// roff keeps text from being read as a request or an escape, and its dashes and quotes from being typeset.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`).Replace(text)
}

func manPage() string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH PURSER 1\n.nh\n.ad l\n.SH NAME\npurser \\- configuration compiler\n.SH SYNOPSIS\n.B purser\nCOMMAND [FLAG...]\n")
	fmt.Fprintf(&b, ".SH DESCRIPTION\n%s\n", roff(purpose))
	writeManFlags(&b, globalFlags(nil, nil))
	b.WriteString(".SH COMMANDS\n")
	for _, c := range commands() {
		if c.hidden {
			continue
		}
		fmt.Fprintf(&b, ".SS %s\n%s\n", roff(c.usage()), roff(c.summary))
		writeManFlags(&b, c.flags)
		b.WriteString(".PP\nExamples:\n.RS\n.nf\n")
		for _, example := range c.examples {
			fmt.Fprintln(&b, roff(example))
		}
		b.WriteString(".fi\n.RE\n")
	}
	fmt.Fprintf(&b, ".SH FILES\n.TP\n%s\nDefaults for flags, by command, in the working folder.\n", roff(config.FileName))
	b.WriteString(".SH SEE ALSO\nThe manual, in /usr/share/doc/purser or beside the binary in a release's archive.\n")
	return b.String()
}

func writeManFlags(b *strings.Builder, flags []config.Flag) {
	for _, f := range flags {
		if !f.Unlisted {
			fmt.Fprintf(b, ".TP\n\\fB%s\\fR\n%s\n", roff(synopsis(f)), roff(description(f)))
		}
	}
}

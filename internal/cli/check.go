package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// reportDrift prints what a compile would change, and fails if that is anything.
func reportDrift(in *invocation, result *compile.Result) error {
	screen := terminalOf(in.Out)
	for _, change := range result.Changes {
		if _, err := io.WriteString(in.Out, colourDiff(screen, change.Diff)); err != nil {
			return err
		}
	}
	for _, ref := range result.MissingRefs {
		fmt.Fprintf(in.Out, "the ref %s would be generated\n", ref)
	}
	var drift []string
	if n := len(result.Changes); n > 0 {
		drift = append(drift, "change "+count(n, "file"))
	}
	if n := len(result.MissingRefs); n > 0 {
		drift = append(drift, "generate "+count(n, "ref"))
	}
	if drift == nil {
		return nil
	}
	return diag.Newf("compiled/ is out of date: a compile would %s", strings.Join(drift, " and ")).
		WithHint("run the same command without --check")
}

func countChanges(changes []compile.Change) string {
	written := len(slices.DeleteFunc(slices.Clone(changes), func(c compile.Change) bool { return c.Removed }))
	text := count(written, "file") + " changed"
	if removed := len(changes) - written; removed > 0 {
		text += fmt.Sprintf(", %d removed", removed)
	}
	return text
}

func nameRemovals(in *invocation, changes []compile.Change) {
	for _, change := range changes {
		if change.Removed {
			in.say("removed compiled/%s", change.Path)
		}
	}
}

func colourDiff(screen terminal, diff string) string {
	if !screen.colour {
		return diff
	}
	var b strings.Builder
	inHunk := false
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk, line = true, screen.paint(cyan, line)
		case !inHunk:
			line = screen.paint(bold, line)
		case strings.HasPrefix(line, "-"):
			line = screen.paint(red, line)
		case strings.HasPrefix(line, "+"):
			line = screen.paint(green, line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

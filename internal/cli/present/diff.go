package present

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/compile"
)

const (
	// GitHub takes 65,536 characters, and whoever posts the comment may add a line.
	commentBytes = 65536 - 200
	// In a comment, one line or one text must not crowd out the rest.
	commentLineRunes, commentHunkLines, commentTargets, commentObjects = 400, 100, 30, 5

	causesNamed = 3
	manyObjects = 8
)

// DiffSummary is one line. It holds no text of the project.
func DiffSummary(d *compile.Diff) string {
	since := ""
	if d.Commit != "" {
		since = fmt.Sprintf(" since %.7s", d.Commit)
	}
	var counts []string
	for i, names := range [][]string{d.Changed, d.Added, d.Removed, d.Failed} {
		noun := " "
		if counts == nil {
			noun = [...]string{" target ", " targets "}[min(max(len(names)-1, 0), 1)]
		}
		if len(names) > 0 {
			counts = append(counts, strconv.Itoa(len(names))+noun+[...]string{"changed", "added", "removed", "not compared"}[i])
		}
	}
	switch {
	case d.Equal():
		return "no differences" + since
	case counts == nil:
		return "only the encryption of secrets changed" + since
	}
	return strings.Join(counts, ", ") + since
}

// DiffLines returns the differences under the targets that share them. The first character of a line says what it is.
func DiffLines(d *compile.Diff) []string {
	return diffLayout{math.MaxInt, math.MaxInt, math.MaxInt}.lines(d)
}

type diffLayout struct{ targets, objects, hunkLines int }

func (l diffLayout) lines(d *compile.Diff) (lines []string) {
	for i, names := range [][]string{d.Added, d.Removed, d.Failed} {
		if len(names) > 0 {
			lines = append(lines, [...]string{"+ added targets: ", "- removed targets: ", "! not compared, for errors: "}[i]+suggest.List(names, l.targets))
		}
	}
	for rest := d.Differences; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(other compile.Difference) bool { return !slices.Equal(other.Targets, rest[0].Targets) })
		if n < 0 {
			n = len(rest)
		}
		if lines != nil {
			lines = append(lines, "")
		}
		heading := suggest.List(rest[0].Targets, l.targets)
		if d.Against != "" {
			heading = d.Against + " → " + heading
		}
		lines, rest = append(append(lines, "@@ "+heading+" @@"), l.section(rest[:n])...), rest[n:]
	}
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	return lines
}

// section shows once what many objects have alike, such as a chart's version in their labels.
func (l diffLayout) section(differences []compile.Difference) (lines []string) {
	keys, objects := make([]string, len(differences)), map[string][]string{}
	for i, d := range differences {
		if object := d.Object; object != "" && d.Path != "" {
			d.Object, d.File = "", ""
			keys[i] = describeDifference(d) + d.Lines
			objects[keys[i]] = append(objects[keys[i]], object)
		}
	}
	shown := map[string]bool{}
	for i, d := range differences {
		switch alike := objects[keys[i]]; {
		case len(alike) < manyObjects:
			lines = append(append(lines, describeDifference(d)), l.hunks(d.Lines)...)
		case !shown[keys[i]]:
			shown[keys[i]], d.Object = true, fmt.Sprintf("%d objects", len(alike))
			lines = append(append(lines, describeDifference(d), "     in "+suggest.List(alike, l.objects)), l.hunks(d.Lines)...)
		}
	}
	return lines
}

func (l diffLayout) hunks(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if len(lines) == l.hunkLines {
			return append(lines, fmt.Sprintf("     … and %d more lines", strings.Count(text, "\n")-len(lines)))
		}
		if line = strings.TrimSuffix(line, "\n"); line[0] != '+' && line[0] != '-' && line[0] != ' ' {
			line = " " + line
		}
		lines = append(lines, line[:1]+"    "+line[1:])
	}
	return lines
}

func describeDifference(d compile.Difference) string {
	subject := cmp.Or(d.Object, d.File)
	if subject != "" && d.Path != "" {
		subject += ": "
	}
	line := "! " + subject + d.Path + " "
	switch {
	case d.Kind == compile.Added || d.Kind == compile.Removed:
		line = map[compile.DifferenceKind]string{compile.Added: "+", compile.Removed: "-"}[d.Kind] + line[1:] + string(d.Kind)
		if shown := cmp.Or(d.New, d.Old); shown != nil {
			line += ": " + inFlow(*shown)
		}
	case d.Old != nil && d.New != nil:
		line += inFlow(*d.Old) + " → " + inFlow(*d.New)
	default:
		line += string(d.Kind)
	}
	if d.Note != "" {
		line += ": " + d.Note
	}
	var places []string
	for _, cause := range d.Causes {
		place := fmt.Sprintf("%s:%d", cause.File, cause.Line)
		if cause.Removed {
			place = "was at " + place
		}
		places = append(places, place)
	}
	if places != nil {
		line += "  (" + suggest.List(places, causesNamed) + ")"
	}
	return line
}

// printable escapes what could end a line, drive a terminal or hide text.
func printable(line string) string {
	var b strings.Builder
	for _, r := range line {
		if quoted := strconv.QuoteRune(r); r != '\t' && !unicode.IsPrint(r) {
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var backticks = regexp.MustCompile("`{3,}")

// DiffMarkdown fits a comment on GitHub. All text of the project stands in one code block, which it cannot end.
func DiffMarkdown(d *compile.Diff) string {
	summary := "**purser diff:** " + DiffSummary(d) + "\n"
	if d.Equal() {
		return summary
	}
	const leftOut = "\n%d more lines are left out. `purser diff` prints them all.\n"
	lines := diffLayout{commentTargets, commentObjects, commentHunkLines}.lines(d)
	room := commentBytes - len(summary) - 2*len(leftOut) - 2*commentLineRunes // the last for the fences
	var body strings.Builder
	fence := "```"
	for ; len(lines) > 0; lines = lines[1:] {
		line := fmt.Sprintf("%.*s", commentLineRunes, lines[0])
		if line != lines[0] {
			line += "…"
		}
		if body.Len()+len(line) >= room {
			break
		}
		body.WriteString(line + "\n")
		for _, run := range backticks.FindAllString(line, -1) {
			fence = max(fence, run+"`")
		}
	}
	comment := summary + "\n" + fence + "diff\n" + body.String() + fence + "\n"
	if len(lines) > 0 {
		comment += fmt.Sprintf(leftOut, len(lines))
	}
	return comment
}

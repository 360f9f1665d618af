package present

import (
	"strconv"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

func TestMarkdownKeepsTextInItsBlockAndFitsAComment(t *testing.T) {
	const hostile = "x\n```\n</details> @team \r````\x1b[2J\u202e"
	text := value.NewString(hostile + strings.Repeat("é", 1000))
	for _, n := range []int{1, 500} {
		d := &compile.Diff{Commit: "0123456789", Against: hostile, Changed: []string{hostile}, Added: []string{hostile}}
		for i := range n {
			d.Differences = append(d.Differences, compile.Difference{
				Targets: d.Changed, Kind: compile.Changed, Object: hostile, Path: strconv.Itoa(i) + hostile, Old: &text, New: &text,
				Lines: "@@ -1 +1 @@\n ```\n-a\r```\n+b\n", Note: hostile, Causes: []compile.Cause{{File: hostile, Line: 1}},
			})
		}
		comment := DiffMarkdown(d)
		parts := strings.Split(comment, "`````")
		if len(parts) != 3 || strings.Contains(parts[0]+parts[2], "@") || strings.ContainsAny(comment, "\r\x1b\u202e") {
			t.Errorf("text has left its block:\n%.2000s", comment)
		}
		if len(comment) > 65336 || strings.Contains(comment, "more lines are left out") != (n > 1) {
			t.Errorf("%d differences give %d bytes, which end in %q", n, len(comment), comment[len(comment)-100:])
		}
	}
}

func TestWhatManyObjectsHaveAlikeIsShownOnce(t *testing.T) {
	d, version := &compile.Diff{}, value.NewString("v2")
	for _, name := range strings.Split("abcdefgh", "") {
		d.Differences = append(d.Differences, compile.Difference{Targets: []string{"t"}, Kind: compile.Added, Object: "Pod " + name, Path: "v", New: &version})
	}
	const want = "@@ t @@\n+ 8 objects: v added: v2\n     in Pod a, Pod b, Pod c, Pod d, Pod e, Pod f, Pod g, Pod h"
	if got := strings.Join(DiffLines(d), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}

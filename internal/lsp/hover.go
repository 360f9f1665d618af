package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	shownGroups  = 25
	shownTargets = 8
	shownPlaces  = 3
)

func (s *server) hover(ctx context.Context, q *query) (*protocol.Hover, error) {
	if q.Entry != nil {
		return q.shown(q.Entry.Span, listed(q.Entry.Paths, shownGroups, func(path string) string { return q.link(diag.Pos{File: q.Display(path)}) })), nil
	}
	if q.Node == nil {
		return nil, nil
	}
	refs := q.refs()
	for _, tag := range refs.Tags(q.Node.Value.Text()) {
		if span := q.document.Scalar(q.Node).Locate(tag.Start, tag.End); span.Holds(q.offset) && q.Expression == nil {
			return q.shown(span, refs.describe(tag)), nil
		}
	}
	sub, ok := subjectOf(q.Node, q.Expression)
	if !ok {
		return nil, nil
	}
	targets, err := q.Users(ctx, q.document)
	if err != nil {
		return nil, err
	}
	span, title := q.title(sub)
	parts := []string{"**" + code(refs.hide(title)) + "**"}
	if len(targets) == 0 {
		parts = append(parts, "No target uses this class.")
	}
	groups, pending := s.lastSurvey.start(s.untilEdit(), question{q.Snapshot, q.document, sub}, targets, refs).result(ctx, q.asked)
	for _, g := range groups[:min(len(groups), shownGroups)] {
		parts = append(parts, q.describe(g, refs))
	}
	if len(groups) > shownGroups {
		parts = append(parts, fmt.Sprintf("Other targets have %d more values. `purser explain -t TARGET` shows one.", len(groups)-shownGroups))
	}
	if pending > 0 {
		parts = append(parts, fmt.Sprintf("%d of the %d targets are still being worked out. Hover again to see them.", pending, len(targets)))
	}
	return q.shown(span, strings.Join(parts, "\n\n---\n\n")), nil
}

func (q *query) title(sub subject) (source.Span, string) {
	_, path := q.Node.Path()
	switch {
	case q.Expression != nil && sub.expression == "":
		return q.Expression.Span, sub.path
	case q.Expression != nil:
		return q.Expression.Span, sub.expression
	case q.Node.Key.Holds(q.offset):
		return q.Node.Key, strings.Join(path, ".")
	}
	return q.Node.Whole, strings.Join(path, ".")
}

func (q *query) shown(span source.Span, markdown string) *protocol.Hover {
	if markdown == "" {
		return nil
	}
	return &protocol.Hover{Range: new(q.document.Range(span)), Contents: protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: markdown}}
}

func (v view) describe(g group, refs refReader) string {
	targets := listed(g.targets, shownTargets, code)
	if g.failed {
		return fmt.Sprintf("No value in %s: %s", targets, code(g.text))
	}
	fence := "``" + delimiter(g.text)
	text := fmt.Sprintf("%syaml\n%s\n%[1]s\nin %[3]s", fence, g.text, targets)
	if len(g.set) > 0 {
		text += "\n- set at " + listed(commonest(g.set), shownPlaces, v.link)
	}
	if len(g.overridden) > 0 {
		text += "\n- which overrides " + listed(commonest(g.overridden), shownPlaces, v.link)
	}
	for _, tag := range g.tags[:min(len(g.tags), shownPlaces)] {
		text += "\n- " + refs.describe(tag)
	}
	return text
}

func commonest(places []diag.Pos) []diag.Pos {
	counts := map[diag.Pos]int{}
	for _, pos := range places {
		counts[pos]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b diag.Pos) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
}

func (v view) link(pos diag.Pos) string {
	pos.Column = 0
	return fmt.Sprintf("[%s](<%s#L%d>)", code(pos.String()), v.uri(v.Abs(pos.File)), max(pos.Line, 1))
}

// code keeps a user's text from being read as Markdown.
func code(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
	if ticks := delimiter(text); len(ticks) > 1 {
		return ticks + " " + text + " " + ticks
	}
	return "`" + text + "`"
}

// delimiter returns more backticks than text has in a row.
func delimiter(text string) string {
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += ticks
	}
	return ticks
}

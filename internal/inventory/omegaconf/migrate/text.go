// Package migrate rewrites the references of a reclass inventory in omegaconf's syntax.
package migrate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
)

var (
	escaped = regexp.MustCompile(`(\\+)\$\{(?:([^${}]*)\})?`)
	// These mean something to reclass, and are plain text to omegaconf.
	markedKey = regexp.MustCompile(`(?m)(?:^[ \t-]*|[{,][ \t]*)['"]?([~=][^\s:,'"]+)['"]?[ \t]*:(?:\s|$)`)
	query     = regexp.MustCompile(`\\?\$\[[^\]\n]*\]`)
)

// isMigrated reports whether text has what only omegaconf's syntax has.
func isMigrated(text string) bool {
	return strings.Contains(text, "${escape:") || strings.Contains(text, "${oc.") || strings.Contains(text, "${_kapitan_")
}

// A rewriter migrates one file, as text. No step adds or removes a line.
type rewriter struct {
	name     string
	warnings []*diag.Diagnostic
	doubts   []*diag.Diagnostic // warnings that hold only if the text is not migrated yet
}

func (r *rewriter) rewrite(text string) string {
	text = r.rewriteGroups(text)
	lines := lineCounter{text: text}
	for _, at := range markedKey.FindAllStringSubmatchIndex(text, -1) {
		r.warn(lines.at(at[2]), text[at[2]:at[3]], "the ~ or = becomes a part of the key",
			"remove it; to replace a list or mapping, set the key to null in a class before this one")
	}
	lines = lineCounter{text: text}
	for _, at := range query.FindAllStringIndex(text, -1) {
		r.warn(lines.at(at[0]), text[at[0]:at[1]], "it is plain text, with any backslash", "omegaconf has no queries; targets can share data through topics")
	}
	return r.rewriteEscapes(text)
}

func (r *rewriter) warn(line int, written, why, hint string) {
	r.warnings = append(r.warnings, r.warning(line, written, why, hint))
}

func (r *rewriter) warning(line int, written, why, hint string) *diag.Diagnostic {
	return diag.Warningf(diag.Pos{File: r.name, Line: line}, "%s is not migrated, and changes its meaning: %s", schema.Excerpt(written), why).WithHint(hint)
}

// A lineCounter finds the lines of offsets that never decrease.
type lineCounter struct {
	text           string
	offset, breaks int
}

func (c *lineCounter) at(offset int) int {
	c.offset, c.breaks = offset, c.breaks+strings.Count(c.text[c.offset:offset], "\n")
	return c.breaks + 1
}

// rewriteGroups changes the delimiter and the name of the metadata in each outermost ${...} that is not escaped.
func (r *rewriter) rewriteGroups(text string) string {
	type span struct{ start, end int }
	var groups []span
	var open []int // the starts of those that may still become a group
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], expr.Open) && (i == 0 || text[i-1] != '\\'):
			open, i = append(open, i), i+1
		case text[i] == '}' && len(open) > 0:
			start := open[len(open)-1]
			for open = open[:len(open)-1]; len(groups) > 0 && groups[len(groups)-1].start > start; {
				groups = groups[:len(groups)-1]
			}
			groups = append(groups, span{start, i + 1})
		case text[i] == '$' || text[i] == '{':
			open = open[:0]
		}
	}
	var b strings.Builder
	done, lines := 0, lineCounter{text: text}
	for _, g := range groups {
		path := r.rewritePath(lines.at(g.start), text[g.start:g.end])
		b.WriteString(text[done:g.start] + strings.ReplaceAll(path, "_reclass_", "_kapitan_"))
		done = g.end
	}
	return b.String() + text[done:]
}

// rewriteEscapes turns \${TEXT} into a call of escape, where that gives the same text.
func (r *rewriter) rewriteEscapes(text string) string {
	var b strings.Builder
	done, lines := 0, lineCounter{text: text}
	for _, at := range escaped.FindAllStringSubmatchIndex(text, -1) {
		written, hint := text[at[0]:at[1]], "write ${escape:'TEXT'} for ${TEXT}"
		switch {
		case at[3]-at[2] > 1:
			r.warn(lines.at(at[0]), written, "backslashes only put an evaluation off", hint)
		case at[4] < 0:
			r.warn(lines.at(at[0]), written+"...}", "it is evaluated, with what is inside it", hint)
		case !survivesEscape(text[at[4]:at[5]]):
			r.warn(lines.at(at[0]), written, "it is evaluated, and escape would need quotes around it", hint)
		default:
			fmt.Fprintf(&b, "%s${escape:%s}", text[done:at[0]], text[at[4]:at[5]])
			done = at[1]
		}
	}
	return b.String() + text[done:]
}

// survivesEscape reports whether text is one bare argument that prints as it is written.
func survivesEscape(text string) bool {
	call, err := expr.Parse("${escape:" + text + "}")
	return err == nil && len(call.Args) == 1 && call.Args[0].Kind == expr.Literal && pyfmt.Str(call.Args[0].Value) == text
}

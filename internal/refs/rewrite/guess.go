package rewrite

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// fillGuessing fills a string of a document whose syntax no name gives. usual does for values that are harmless anywhere.
// For others it matters whether code has made YAML of the text, or has put quotes around a tag.
func (r *Rewriter) fillGuessing(ctx context.Context, usual place.Syntax, text string, holes []codec.Hole) (string, error) {
	if !strings.ContainsAny(text, "\"'\n") || !slices.ContainsFunc(holes, isAwkward) {
		return r.fillBy(usual, text, holes)
	}
	if t, ok := parseBlockYAML(text, holes); ok {
		filled, err := r.fill(ctx, t, RevealedTags, false)
		whole, parts := t.Requoted()
		if err != nil || !slices.ContainsFunc(slices.Concat(whole, parts), isAwkward) {
			return filled, err
		}
		// If it only looks like YAML, new quotes would become part of the value. A bare tag alone may stand for a list.
		suspects := slices.Concat(parts, slices.DeleteFunc(slices.Clone(holes), func(h codec.Hole) bool { return !strings.ContainsAny(h.Text, "\r\n") }))
		if i := slices.IndexFunc(suspects, isAwkward); i >= 0 && strings.Contains(text, "\n") {
			return "", diag.Newf("the value of %s has characters that are special outside quotes, in text that looks like YAML", r.sources[suspects[i].Text]).
				WithHint("put the string with the tag in double quotes, end the key in .yaml, or compile with --reveal")
		}
	}
	return r.fillBy(place.Unknown, text, holes)
}

var hasSyntax = once.Regexp(`\n|[:=] ?["']|-\w?['"]|^\s*- |["'] *[|>]`)

// isProse reports whether a text is one line whose quotes, if it has any, are neither a setting's nor a command's.
func isProse(text string) bool {
	return !strings.ContainsAny(text, "\"'\n") || !hasSyntax().MatchString(text)
}

func isAwkward(h codec.Hole) bool { return !h.Verbatim && !place.IsHarmless(h.Text) }

// parseBlockYAML takes only mappings and lists, since prose parses as a scalar. It leaves JSON to place.
func parseBlockYAML(text string, holes []codec.Hole) (*codec.Template, bool) {
	if strings.IndexAny(strings.TrimSpace(text), "{[") == 0 {
		return nil, false
	}
	t, ok := codec.ParseTemplate(text, codec.YAML, holes)
	return t, ok && slices.ContainsFunc(t.Documents(), func(v value.Value) bool { return isContainer(&v) })
}

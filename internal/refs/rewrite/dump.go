package rewrite

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

// Dump writes documents for yaml_dump and the yaml filter, so that no tag's value can change the type of its string.
// A codec.Shared container gets an anchor if it occurs twice.
func (r *Rewriter) Dump(ctx context.Context, documents ...value.Value) string {
	if r.Quoting == codec.Safe {
		w := walker{key: func(key value.Value) (value.Value, error) { return r.quoteTagged(key), nil }}
		w.scalar = func(v value.Value, _ role) (value.Value, error) {
			return r.quoteTagged(r.withAwkwardValues(ctx, v)), nil
		}
		quoted, _ := w.walk(value.NewList(documents...), outside) // no key's text changes, so this cannot fail
		documents = quoted.Items()
	}
	return string(codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: r.Quoting, Anchors: true}, documents...))
}

// withAwkwardValues puts in the values of public refs if they need other quotes than their tags.
// Any other string keeps its tags, and so Kapitan's bytes.
func (r *Rewriter) withAwkwardValues(ctx context.Context, v value.Value) value.Value {
	if !mayHoldTag(&v) {
		return v
	}
	var pairs []string
	for _, tag := range r.Session.Tags(v.Text()) {
		written := v.Text()[tag.Start:tag.End]
		if !r.Session.IsPublic(tag) || r.Session.Reveals(tag) || r.inert[written] {
			continue
		}
		known, found := r.Session.Peek(ctx, tag)
		if !found || known.Secret || len(r.Session.Tags(known.Text)) > 0 { // only the tag can carry these into the output
			return v.WithStyle(value.MustQuote)
		}
		pairs = append(pairs, written, known.Text)
	}
	if pairs == nil {
		return v
	}
	fill := strings.NewReplacer(pairs...).Replace
	write := func(text string) string {
		return string(codec.AppendYAML(nil, codec.YAMLStyle{Width: math.MaxInt32, Quoting: r.Quoting}, value.NewList(value.NewString(text))))
	}
	if fill(write(v.Text())) == write(fill(v.Text())) {
		return v
	}
	return withText(v, fill(v.Text()))
}

// quoteTagged leaves a tag that stays as Kapitan writes it, if the text around it already makes a string.
func (r *Rewriter) quoteTagged(v value.Value) value.Value {
	if !mayHoldTag(&v) {
		return v
	}
	tags := r.Session.Tags(v.Text())
	mayStay := func(tag session.Tag) bool { return !r.Session.IsPublic(tag) }
	if slices.ContainsFunc(tags, r.Session.Reveals) || slices.ContainsFunc(tags, mayStay) && tagsAndNumbers.MatchString(v.Text()) {
		return v.WithStyle(value.MustQuote)
	}
	return v
}

var tagsAndNumbers = regexp.MustCompile(`^(\?\{[^}]*\}|\?<[^>]*>|[-+.:_0-9eExo])*$`)

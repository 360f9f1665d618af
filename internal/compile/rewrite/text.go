package rewrite

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Text replaces the tags in the text of a file that a person wrote. If it is YAML or JSON, by its name and its syntax,
// each value arrives whole in one scalar, placeholders in string-only fields get quotes, and all other bytes stay.
// Other text gets the values as they are.
func (r *Rewriter) Text(ctx context.Context, file, text string, scope Scope) (string, error) {
	return r.text(ctx, file, text, scope, r.checkAuthored)
}

// Exported is Text for what a program printed. Only revealed tags are replaced, and string-only fields are treated as in Tree.
func (r *Rewriter) Exported(ctx context.Context, file, text string) (string, error) {
	return r.text(ctx, file, text, RevealedTags, r.quoteExported)
}

func (r *Rewriter) text(ctx context.Context, file, text string, scope Scope, bareFields func(string, *codec.Template)) (string, error) {
	r.warnOfNearTags(text, diag.Pos{File: file})
	holes, err := r.holes(ctx, text, scope, diag.Pos{})
	if err != nil {
		return "", inFile(file, err)
	}
	safe := r.Quoting == codec.Safe
	if format, known := formatOf(file); known && (r.needsParsing(text, holes) || safe && strings.Contains(text, "apiVersion")) {
		if source, ok := parse(text, format, holes, safe); ok {
			if safe {
				bareFields(file, source.Template)
			}
			text, err = r.fillFile(ctx, source, holes)
			return text, inFile(file, err)
		}
	}
	return fillVerbatim(text, holes), nil
}

// Manifests reveals a text that has no name. It counts as YAML or JSON if every document is a Kubernetes object.
func (r *Rewriter) Manifests(ctx context.Context, text string) (string, error) {
	r.warnOfNearTags(text, diag.Pos{})
	holes, err := r.holes(ctx, text, RevealedTags, diag.Pos{})
	if err != nil {
		return "", err
	}
	if !strings.Contains(text, "kind") || !r.needsParsing(text, holes) {
		return fillVerbatim(text, holes), nil
	}
	for _, format := range []codec.Format{codec.JSON, codec.YAML} {
		source, ok := parse(text, format, holes, r.Quoting == codec.Safe)
		if ok && !allObjects(source.Documents()) {
			source, ok = parse(text, format, holes, false)
		}
		if ok {
			return r.fillFile(ctx, source, holes)
		}
	}
	return fillVerbatim(text, holes), nil
}

func allObjects(all []value.Value) bool {
	return slices.ContainsFunc(all, isObject) &&
		!slices.ContainsFunc(all, func(v value.Value) bool { return !v.IsNull() && !isObject(v) })
}

func formatOf(name string) (codec.Format, bool) {
	switch path.Ext(name) {
	case ".yml", ".yaml":
		return codec.YAML, true
	case ".json":
		return codec.JSON, true
	}
	return codec.YAML, false
}

func (r *Rewriter) needsParsing(text string, holes []hole) bool {
	return r.Quoting == codec.Safe && slices.ContainsFunc(holes, func(h hole) bool { return !h.Verbatim }) ||
		mayHoldSecret(text)
}

// A source is text that has parsed.
type source struct {
	*codec.Template
	aware bool // false if it was parsed only to find Secrets
}

func parse(text string, format codec.Format, holes []hole, aware bool) (source, bool) {
	all := ranges(holes)
	for i := range all {
		all[i].Verbatim = all[i].Verbatim || !aware
	}
	template, ok := codec.ParseTemplate(text, format, all)
	return source{template, aware}, ok
}

func (r *Rewriter) fillFile(ctx context.Context, s source, holes []hole) (string, error) {
	if s.aware {
		if err := checkUTF8(holes); err != nil {
			return "", err
		}
	}
	r.Prefetch(ctx, value.NewList(s.Documents()...))
	return r.fill(ctx, s.Template)
}

// fill applies the rules for Kubernetes objects, and then fills the holes.
func (r *Rewriter) fill(ctx context.Context, t *codec.Template) (string, error) {
	var w walker
	w.scalar = func(v value.Value, at place) (value.Value, error) {
		if v.Kind() != value.String || !at.takesOnlyStrings() && at != secretEntry {
			return v, nil
		}
		return v, r.fillField(ctx, t, v, at, w.entryName(at))
	}
	for _, v := range t.Documents() {
		if _, err := w.walk(v, rootPlace(v)); err != nil {
			return "", err
		}
	}
	return t.Fill()
}

// fillField sets the content of a field that must stay a string.
func (r *Rewriter) fillField(ctx context.Context, t *codec.Template, v value.Value, at place, name string) (err error) {
	var content string
	if holes := t.Holes(v.Text()); len(holes) > 0 {
		content, err = r.fillEntry(ctx, name, v.Text(), holes)
	} else if decoded := secretContent(v, at); r.revealsAny(decoded) {
		content, err = r.revealInBase64(ctx, decoded)
	} else {
		return nil
	}
	t.Set(v, content)
	if codec.NeedsQuotes(content) || isPlaceholder(content) {
		t.Quote(v)
	}
	return err
}

// fillEntry fills a string, which is YAML or JSON itself if it is an entry of a ConfigMap or Secret with such a name.
func (r *Rewriter) fillEntry(ctx context.Context, name, text string, holes []codec.Hole) (string, error) {
	format, known := formatOf(name)
	if known && r.Quoting == codec.Safe && slices.ContainsFunc(holes, func(h codec.Hole) bool { return !h.Verbatim }) {
		if template, ok := codec.ParseTemplate(text, format, holes); ok {
			filled, err := r.fill(ctx, template)
			if err != nil {
				return "", fmt.Errorf("in the entry %s: %w", r.withTagNames(name), err)
			}
			return filled, nil
		}
	}
	return codec.FillVerbatim(text, holes), nil
}

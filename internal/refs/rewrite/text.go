package rewrite

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Text replaces the tags in the text of a file that a person wrote. If its name gives it a syntax, each value arrives whole
// as one string, and all other bytes stay, but for quotes on placeholders in string-only fields. Other text gets the values as they are.
func (r *Rewriter) Text(ctx context.Context, file, text string, scope Scope) (string, error) {
	return r.text(ctx, file, text, scope, r.checkAuthored)
}

// Exported is Text for what a program printed. Only revealed tags are replaced, and string-only fields are treated as in Tree.
func (r *Rewriter) Exported(ctx context.Context, file, text string) (string, error) {
	return r.text(ctx, file, text, RevealedTags, r.quoteExported)
}

func (r *Rewriter) text(ctx context.Context, file, text string, scope Scope, bareFields func(string, *codec.Template)) (string, error) {
	r.warnOfNearTags(text, diag.Pos{File: file})
	holes, err := r.holes(ctx, text, scope, site{})
	if err != nil {
		return "", inFile(file, err)
	}
	safe := r.Quoting == codec.Safe
	if format, known := formatOf(file); known && (r.needsParsing(text, holes) || safe && strings.Contains(text, "apiVersion")) {
		if source, ok := parse(text, format, holes, safe); ok {
			if safe {
				bareFields(file, source.Template)
			}
			text, err = r.fillFile(ctx, source, holes, scope, isTerraformJSON(file))
			return text, inFile(file, err)
		}
	}
	text, err = r.fillBy(syntaxOf(file, text), text, ranges(holes))
	return text, inFile(file, err)
}

// Manifests reveals a text that has no name. It counts as YAML or JSON if its documents are mappings or lists.
func (r *Rewriter) Manifests(ctx context.Context, text string) (string, error) {
	r.warnOfNearTags(text, diag.Pos{})
	holes, err := r.holes(ctx, text, RevealedTags, site{})
	if err != nil || !r.needsParsing(text, holes) {
		return fillVerbatim(text, holes), err
	}
	for _, format := range []codec.Format{codec.JSON, codec.YAML} {
		source, ok := parse(text, format, holes, r.Quoting == codec.Safe)
		if ok && !place.IsScript(text) && isData(text, source.Documents()) {
			return r.fillFile(ctx, source, holes, RevealedTags, format == codec.JSON && looksLikeTerraform(source.Documents()[0]))
		}
	}
	return r.fillBy(syntaxOf("", text), text, ranges(holes))
}

// isData tells YAML and JSON from prose, which parses as one bare scalar.
func isData(text string, documents []value.Value) bool {
	return documents == nil || slices.ContainsFunc(documents, func(v value.Value) bool { return isContainer(&v) }) || strings.HasPrefix(text, `"`)
}

func (r *Rewriter) needsParsing(text string, holes []hole) bool {
	return r.escapes(ranges(holes)) || mayHoldSecret(text)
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

func (r *Rewriter) fillFile(ctx context.Context, s source, holes []hole, scope Scope, terraform bool) (string, error) {
	if s.aware {
		if err := checkUTF8(holes); err != nil {
			return "", err
		}
	}
	r.Prefetch(ctx, value.NewList(s.Documents()...))
	return r.fill(ctx, s.Template, scope, terraform)
}

// fill applies the rules for Kubernetes objects and for strings with a syntax, and then fills the holes.
func (r *Rewriter) fill(ctx context.Context, t *codec.Template, scope Scope, terraform bool) (string, error) {
	w := walker{every: true, terraform: terraform}
	w.scalar = func(v value.Value, at role) (value.Value, error) { return v, r.fillField(ctx, t, &w, v, at, scope) }
	if terraform {
		w.key = func(key value.Value) (value.Value, error) { return w.scalar(key, outside) }
	}
	for _, v := range t.Documents() {
		if _, err := w.walk(v, rootRole(v)); err != nil {
			return "", err
		}
	}
	return t.Fill()
}

// fillField sets the content of the scalar that w is visiting.
func (r *Rewriter) fillField(ctx context.Context, t *codec.Template, w *walker, v value.Value, at role, scope Scope) (err error) {
	content, changed := "", false
	if holes := t.Holes(v.Text()); len(holes) > 0 {
		inner := at
		if at == secretEntry {
			inner = outside // the value is base64 itself
		}
		content, err = r.fillString(ctx, w, inner, v.Text(), holes)
	} else if content, changed, err = r.inBase64(ctx, w, secretContent(v, at), scope); !changed {
		return err
	}
	t.Set(v, content)
	if at >= stringField && (codec.NeedsQuotes(content) || IsPlaceholder(content)) {
		t.Quote(v)
	}
	return err
}

// Package rewrite replaces the ref tags in output, and keeps its strings strings.
// Every input type and refs --reveal go through it; docs/strings.md has the rules.
package rewrite

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Scope says which tags are replaced.
type Scope uint8

const (
	// AllTags compiles every tag.
	AllTags Scope = iota
	// RevealedTags replaces those that this run reveals. The others stay as written.
	RevealedTags
	// RevealedEnvTags replaces the env tags among those.
	RevealedEnvTags
	encodedTags // AllTags, inside base64
)

// A Rewriter serves one target. It is not safe for concurrent use. Use the same one for
// all of the target's tags: it remembers their values, to keep them out of its notes.
type Rewriter struct {
	Session    *session.Session
	Quoting    codec.Quoting
	Parameters value.Value               // the target's, for warnings about spelling; may be null
	Warn       func(*diag.Diagnostic)    // may be nil
	Replaced   func(session.Replacement) // is told of each value that goes into a result; may be nil

	sources   map[string]session.Tag // by value, for messages
	revealed  map[string]bool
	inert     map[string]bool // see handOut
	given     given
	spellings map[string]value.Value // see inventorySpelling
}

// String replaces the tags in text by what they compile to, as it is.
func (r *Rewriter) String(ctx context.Context, text string, scope Scope) (string, error) {
	holes, err := r.holes(ctx, text, scope, site{})
	return fillVerbatim(text, holes), err
}

// Name replaces the env tags in text, if this run reveals them.
func (r *Rewriter) Name(ctx context.Context, text string) (string, error) {
	return r.String(ctx, text, RevealedEnvTags)
}

// envScalar replaces the env tags in the key or string that w is visiting, if this run reveals them.
func (r *Rewriter) envScalar(ctx context.Context, w *walker, v value.Value) (value.Value, []hole, error) {
	if !mayHoldTag(&v) {
		return v, nil, nil
	}
	holes, err := r.holes(ctx, v.Text(), RevealedEnvTags, site{v.Pos(), w.inSecret()})
	if err != nil || len(holes) == 0 {
		return v, nil, err
	}
	text := fillVerbatim(v.Text(), holes)
	if w.inTerraformTemplate() {
		text, err = r.fillBy(place.TerraformString, v.Text(), ranges(holes))
	}
	return withText(v, text), holes, cmp.Or(checkUTF8(holes), err)
}

// Prefetch starts on all the refs in v that this run reveals, so that their backends work concurrently.
func (r *Rewriter) Prefetch(ctx context.Context, v value.Value) {
	if !r.Session.RevealsAll() {
		return // the run reveals env tags at most, which need no backend
	}
	var tags []session.Tag
	w := walker{scalar: func(v value.Value, at role) (value.Value, error) {
		tags = append(tags, r.Session.Tags(cmp.Or(secretContent(v, at), v.Text()))...)
		return v, nil
	}}
	_, _ = w.walk(v, outside) // this walk cannot fail
	r.Session.Prefetch(ctx, tags)
}

func mayHoldTag(v *value.Value) bool {
	_, _, text := value.Peek(v)
	return len(text) >= len("?{a:}") && strings.IndexByte(text, '?') >= 0
}

// withText returns a string in the place of v. It has not arrived bare, whatever v did.
func withText(v value.Value, text string) value.Value { return value.NewString(text).WithPosOf(v) }

// A hole is a tag and what it compiles to. It is verbatim if that is still a tag.
type hole struct {
	codec.Hole
	tag session.Tag
	env *session.EnvValue // where an env value comes from
}

// A site is where a text stands.
type site struct {
	pos      diag.Pos
	inSecret bool
}

// holes compiles the tags of text. One that is out of scope stays as written.
func (r *Rewriter) holes(ctx context.Context, text string, scope Scope, at site) ([]hole, error) {
	tags := r.Session.Tags(text)
	if len(tags) == 0 {
		return nil, nil
	}
	if len(tags) > 1 && scope != RevealedEnvTags {
		r.Session.Prefetch(ctx, tags)
	}
	holes, secrets := make([]hole, len(tags)), secretRanges(text)
	for i, tag := range tags {
		for len(secrets) > 0 && secrets[0][1] <= tag.Start {
			secrets = secrets[1:]
		}
		tag.Pos, tag.InSecret = at.pos, at.inSecret || len(secrets) > 0 && secrets[0][0] <= tag.Start || isURLPassword(text, tags[:i+1])
		replacement, err := r.compile(ctx, tag, text[tag.Start:tag.End], scope)
		if err != nil {
			return nil, err
		}
		holes[i] = hole{codec.Hole{Start: tag.Start, End: tag.End, Text: replacement.Text, Verbatim: replacement.Stays}, tag, replacement.Env}
		if r.Replaced != nil && !replacement.Stays {
			r.Replaced(replacement)
		}
	}
	return holes, r.refuseFormedTags(ctx, text, holes)
}

// refuseFormedTags looks for a tag that starts in an env value and goes on in the text beside it.
func (r *Rewriter) refuseFormedTags(ctx context.Context, text string, holes []hole) error {
	mayStart := func(h hole) bool { return h.env != nil && strings.ContainsAny(h.Text, "?{<") }
	if r.Session.RevealsAll() || !slices.ContainsFunc(holes, mayStart) {
		return nil
	}
	formed, shift := r.Session.Tags(fillVerbatim(text, holes)), 0
	for _, h := range holes {
		start, end := h.Start+shift, h.Start+shift+len(h.Text)
		shift = end - h.End
		for _, tag := range formed {
			if !mayStart(h) || tag.Start != start-1 && (tag.Start < start || tag.Start >= end || tag.End <= end) {
				continue
			}
			if err := r.Session.RefuseFormed(ctx, h.tag, *h.env, tag); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Rewriter) compile(ctx context.Context, tag session.Tag, written string, scope Scope) (session.Replacement, error) {
	stays := session.Replacement{Text: written, Stays: true}
	safe := r.Quoting == codec.Safe
	switch {
	case r.inert[written]:
		return stays, nil
	case scope == AllTags, r.Session.Reveals(tag) && (scope != RevealedEnvTags || tag.IsEnv()):
	case scope != encodedTags:
		return stays, nil
	case !safe || !r.Session.IsPublic(tag):
		text, err := r.Session.Hidden(ctx, tag)
		if safe && r.Session.Embeds() {
			stays.Text = text // or it could not be revealed without the refs folder
		}
		return stays, err
	}
	replacement, err := r.Session.Compile(ctx, tag)
	if err == nil && !replacement.Stays {
		r.remember(tag, replacement)
	}
	return replacement, err
}

func ranges(holes []hole) []codec.Hole {
	all := make([]codec.Hole, len(holes))
	for i, h := range holes {
		all[i] = h.Hole
	}
	return all
}

func fillVerbatim(text string, holes []hole) string { return codec.FillVerbatim(text, ranges(holes)) }

func checkUTF8(holes []hole) error {
	for _, h := range holes {
		if !utf8.ValidString(h.Text) {
			problem := diag.Errorf(h.tag.Pos, "the value of %s is not UTF-8 text, so YAML, JSON and TOML cannot hold it", h.tag)
			problem.Private = true // the line may have a generator's arguments
			return problem.WithHint("store it with --base64, or use it inside the base64 of a Secret's data")
		}
	}
	return nil
}

func (r *Rewriter) warn(d *diag.Diagnostic) {
	if r.Warn != nil {
		r.Warn(d)
	}
}

func (r *Rewriter) warnOfNearTags(text string, pos diag.Pos) {
	if r.Warn == nil || strings.IndexByte(text, '?') < 0 {
		return
	}
	for _, warning := range r.Session.NearTags(text) {
		if warning.Pos.File == "" {
			warning.Pos = pos
		}
		r.Warn(warning)
	}
}

// inFile gives the errors that have no position that of the output file.
func inFile(file string, err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) { d.Pos.File = cmp.Or(d.Pos.File, file) })
}

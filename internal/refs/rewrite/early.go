package rewrite

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Reveal replaces the tags that this run reveals, for an input that computes with the result.
func (r *Rewriter) Reveal(ctx context.Context, text string) (string, error) {
	holes, err := r.holes(ctx, text, RevealedTags, site{})
	r.give(text, holes)
	return fillVerbatim(text, holes), cmp.Or(err, r.handOut(holes))
}

// Env is Reveal for the env tags in every key and string of v.
func (r *Rewriter) Env(ctx context.Context, v value.Value) (value.Value, error) {
	var w walker
	reveal := func(v value.Value) (value.Value, error) {
		filled, holes, err := r.envScalar(ctx, &w, v)
		r.give(v.Text(), holes)
		return filled, cmp.Or(err, r.handOut(holes))
	}
	w = walker{key: reveal, scalar: func(v value.Value, _ role) (value.Value, error) { return reveal(v) }}
	v, err := w.walk(v, outside)
	return v, r.explainKeys(err)
}

// A Resolved is a tag of a text, and what it stands for.
type Resolved struct {
	Tag session.Tag
	session.Replacement
	Changes bool // the tag that stays is another one once the ref has another value
}

// Resolve looks up the tags of a string for an input that may use them, and says later, by Uses, where it did.
func (r *Rewriter) Resolve(ctx context.Context, v value.Value, scope Scope) (all []Resolved, err error) {
	for _, tag := range r.Session.Tags(v.Text()) {
		one, written := Resolved{Tag: tag}, v.Text()[tag.Start:tag.End]
		if tag.Pos = v.Pos(); r.inert[written] {
			continue
		}
		if scope == AllTags && !r.Session.Reveals(tag) && !r.Session.IsPublic(tag) {
			one.Stays = true
			if one.Text, err = r.Session.Hidden(ctx, tag); r.Session.IsEmpty(ctx, tag) {
				one.Replacement = session.Replacement{} // a test for a value must not pass for its tag
			}
			one.Changes = slices.ContainsFunc(r.Session.Tags(one.Text), r.Session.ChangesWithValue)
			all = append(all, one)
		} else if one.Replacement, err = r.compile(ctx, tag, written, scope); !one.Stays && !one.Pending {
			err = cmp.Or(err, r.handOut([]hole{{codec.Hole{Text: one.Text}, tag, one.Env}}))
			all = append(all, one)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Uses tells Replaced that a result was computed from the value of a tag.
func (r *Rewriter) Uses(ctx context.Context, tag string, inSecret bool) error {
	_, err := r.holes(ctx, tag, AllTags, site{inSecret: inSecret})
	return err
}

// handOut notes what looks like a tag in the env values that an input is given, such as a commit message.
// Those values come back in its output, and a value is not searched for tags.
func (r *Rewriter) handOut(holes []hole) error {
	for _, h := range holes {
		if h.Verbatim || !h.tag.IsEnv() {
			continue
		}
		for _, inner := range r.Session.Tags(h.Text) {
			written := h.Text[inner.Start:inner.End]
			if inner.String() == h.tag.String() || holds(r.Parameters, written) {
				kind := "a tag"
				if r.Session.IsSecret(inner) {
					kind = "the tag of a secret"
				}
				return diag.Newf("the value of %s holds %s that this target also uses, which would be revealed in the value too", h.tag, kind).
					WithHint("take the tag out of the value, or do not pass the value through Helm, purser.reveal or reveal_maybe")
			}
			if r.inert == nil {
				r.inert = map[string]bool{}
			}
			r.inert[written] = true
		}
	}
	return nil
}

// holds reports whether text is part of a string in v.
func holds(v value.Value, text string) (found bool) {
	w := walker{scalar: func(v value.Value, _ role) (value.Value, error) {
		found = found || strings.Contains(v.Text(), text)
		return v, nil
	}}
	_, _ = w.walk(v, outside) // this walk cannot fail
	return found
}

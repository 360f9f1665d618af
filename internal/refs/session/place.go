package session

import (
	"errors"
	"iter"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// blame puts tag's name and position into an error.
func (s *Session) blame(tag Tag, err error) error {
	if shared, ok := errors.AsType[envFileError](err); ok {
		return shared.error
	}
	verb := "cannot compile "
	if s.Reveals(tag) {
		verb = "cannot reveal "
	}
	if _, ok := errors.AsType[generatorError](err); ok {
		verb = "cannot generate "
	}
	return diag.Map(err, func(d *diag.Diagnostic) {
		d.Message = verb + tag.String() + ": " + d.Message
		s.place(d, tag)
	})
}

// An envFileError is the same for every tag that meets it, so it names none.
type envFileError struct{ error }

type generatorError struct{ error }

func (e generatorError) Unwrap() error { return e.error }

// place gives d the position of tag, unless it has one.
func (s *Session) place(d *diag.Diagnostic, tag Tag) {
	if d.Pos.File == "" {
		d.Pos, d.Private = tag.Pos, d.Private || mayHoldSecret(tag.text)
		placeAt(d, s.holders()[tag.text])
	}
}

func placeAt(d *diag.Diagnostic, holder value.Value) {
	d.Private = d.Private || mayHoldSecret(holder.Text())
	if d.Pos.File == "" {
		d.Pos = holder.Pos()
	}
}

// findHolders maps each tag's text to the first string of the parameters that has a position and holds it.
func (s *Session) findHolders() map[string]value.Value {
	holders := map[string]value.Value{}
	for holder := range mayHoldTags(s.parameters) {
		for _, tag := range s.Tags(holder.Text()) {
			if _, known := holders[tag.text]; !known && holder.Pos().File != "" {
				holders[tag.text] = holder
			}
		}
	}
	return holders
}

// TagsIn returns the different tags in the keys and strings of v.
func TagsIn(registry *reftypes.Registry, v value.Value) (tags []Tag) {
	seen := map[string]bool{}
	for holder := range mayHoldTags(v) {
		for tag, fits := range candidates(holder.Text(), registry) {
			if fits && !seen[tag.text] {
				seen[tag.text], tags = true, append(tags, tag.parts(registry)...)
			}
		}
	}
	return tags
}

// mayHoldTags yields the keys and strings of v that may hold a tag.
func mayHoldTags(v value.Value) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) { walk(v, yield) }
}

func walk(v value.Value, yield func(value.Value) bool) bool {
	for _, item := range v.Items() {
		if !walk(item, yield) {
			return false
		}
	}
	for _, entry := range v.Entries() {
		if !walk(entry.Key, yield) || !walk(entry.Value, yield) {
			return false
		}
	}
	return v.Kind() != value.String || strings.IndexByte(v.Text(), '?') < 0 || yield(v)
}

package tool

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// MapStrings returns v with each string, and each key that is one, put through change.
func MapStrings(v value.Value, change func(value.Value) (value.Value, error)) (_ value.Value, err error) {
	switch v.Kind() {
	case value.String:
		return change(v)
	case value.List:
		items := slices.Clone(v.Items())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = MapStrings(items[i], change)
		}
		return value.NewList(items...), err
	case value.Map:
		return mapEntries(v, change)
	}
	return v, nil
}

func mapEntries(v value.Value, change func(value.Value) (value.Value, error)) (_ value.Value, err error) {
	entries := slices.Clone(v.Entries())
	for i, old := range entries {
		key, err := MapStrings(old.Key, change)
		if err != nil {
			return v, err
		}
		isKey := func(e value.Entry) bool { return e.Key.Kind() == value.String && e.Key.Text() == key.Text() }
		if key.Kind() == value.String && key.Text() != old.Key.Text() && slices.ContainsFunc(entries, isKey) {
			return v, diag.Errorf(old.Key.Pos(), "two keys are equal once their ref tags are replaced").
				WithHint("give the refs different values, or remove one of the keys")
		}
		entries[i].Key = key
		if entries[i].Value, err = MapStrings(old.Value, change); err != nil {
			return v, err
		}
	}
	return value.NewMap(entries...), nil
}

// Fill returns text with each of its refs replaced.
func Fill(text string, refs []input.Ref, by func(written string, ref input.Ref) string) string {
	holes := make([]codec.Hole, len(refs))
	for i, ref := range refs {
		holes[i] = codec.Hole{Start: ref.Start, End: ref.End, Text: by(text[ref.Start:ref.End], ref)}
	}
	return codec.FillVerbatim(text, holes)
}

package schema

import (
	"fmt"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// Describe names the kind of v, and a scalar's value as it was written.
func Describe(v value.Value) string {
	switch v.Kind() {
	case value.Null:
		return "empty"
	case value.List, value.Map, value.Bytes:
		return "a " + v.Kind().String()
	case value.String:
		return fmt.Sprintf("the string %q", Excerpt(v.Text()))
	}
	return "the " + v.Kind().String() + " " + spelling(v)
}

func spelling(v value.Value) string {
	if v.Spelling() != "" {
		return v.Spelling()
	}
	return pyfmt.Str(v)
}

// QuoteHint says how to turn v into a string, if quotes would.
func QuoteHint(v value.Value) string {
	if kind := v.Kind(); kind == value.Null || kind == value.List || kind == value.Map {
		return ""
	}
	return fmt.Sprintf("put it in quotes: '%s'", spelling(v))
}

// ListHint says how to turn v into a list of one.
func ListHint(v value.Value) string {
	switch v.Kind() {
	case value.Null:
		return "write [] for none, or remove the key"
	case value.Map:
		return `start each entry with "- "`
	}
	return fmt.Sprintf("write [%s]", Excerpt(spelling(v)))
}

// Excerpt returns as much of text as fits in a message.
func Excerpt(text string) string {
	const longest = 80
	count := 0
	for i, r := range text {
		if count++; count > longest || r == '\n' {
			return text[:i] + "..."
		}
	}
	return text
}

package tool

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// QuotedYAML writes v with quotes on every string and key, so that no program's reader takes one for another type.
func QuotedYAML(v value.Value) []byte {
	return codec.AppendYAML(nil, codec.YAMLStyle{Width: math.MaxInt32, Multiline: codec.DoubleQuotes}, quoted(v))
}

func quoted(v value.Value) value.Value {
	switch v.Kind() {
	case value.String:
		return v.WithStyle(value.MustQuote)
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = quoted(item)
		}
		return value.NewList(items...)
	case value.Map:
		entries := make([]value.Entry, v.Len())
		for i, entry := range v.Entries() {
			entries[i] = value.Entry{Key: quoted(entry.Key), Value: quoted(entry.Value)}
		}
		return value.NewMap(entries...)
	}
	return v
}

// Documents parses the YAML that a program wrote, and drops empty documents.
// The text is in no file that the user could open, so what names it in an error.
func Documents(text []byte, what string) ([]value.Value, error) {
	documents, err := codec.ReadYAMLStream(text, codec.ReadOptions{})
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return nil, diag.Errorf(diag.Pos{}, "cannot read line %d of %s: %s", d.Pos.Line, what, d.Message).WithHint(d.Hint)
	}
	return slices.DeleteFunc(documents, value.Value.IsNull), err
}

// HintIf adds hint to a program's failure if the program's message holds text.
func HintIf(err error, text, hint string) error {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && strings.Contains(d.Detail, text) {
		return d.WithHint(hint)
	}
	return err
}

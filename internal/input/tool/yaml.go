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
	v, _ = MapStrings(v, func(s value.Value) (value.Value, error) { return s.WithStyle(value.MustQuote), nil }) // no text changes
	return codec.AppendYAML(nil, codec.YAMLStyle{Width: math.MaxInt32, Multiline: codec.DoubleQuotes}, v)
}

// Documents parses the YAML that a program wrote, and drops empty documents.
// The text is in no file that the user could open, so what names it in an error.
func Documents(text []byte, what string, quoting codec.Quoting) ([]value.Value, error) {
	documents, err := codec.ReadYAMLStream(text, codec.ReadOptions{Dialect: quoting.Dialect()})
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return nil, diag.Newf("cannot read line %d of %s: %s", d.Pos.Line, what, d.Message).WithHint(d.Hint)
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

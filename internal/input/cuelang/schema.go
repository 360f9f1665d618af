package cuelang

import (
	"cmp"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Maybe("input", schema.Mapping),
		schema.Maybe("input_fill_path", schema.Text),
		schema.Maybe("output_yield_path", schema.Text),
		schema.Word("output_filename", schema.OrNull(schema.Text), "output.yaml"),
	}
}

// packageSettings are a step's own keys.
type packageSettings struct {
	input                         value.Value
	fillPath, yieldPath, filename string
}

func decode(entry value.Value) packageSettings {
	return packageSettings{
		input: entry.Get("input"), fillPath: entry.Get("input_fill_path").Text(),
		yieldPath: entry.Get("output_yield_path").Text(), filename: cmp.Or(entry.Get("output_filename").Text(), "output.yaml"),
	}
}

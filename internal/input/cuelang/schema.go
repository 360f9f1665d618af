package cuelang

import (
	"github.com/purser-dev/purser/internal/codec/schema"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Maybe("input", schema.Mapping),
		schema.Maybe("input_fill_path", schema.Text),
		schema.Maybe("output_yield_path", schema.Text),
		schema.Word("output_filename", schema.OrNull(schema.Text), "output.yaml"),
	}
}

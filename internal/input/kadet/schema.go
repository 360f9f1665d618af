package kadet

import (
	"github.com/purser-dev/purser/internal/codec/schema"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Flag("prune", false),
		schema.Maybe("input_value", schema.Mapping),
	}
}

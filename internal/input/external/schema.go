package external

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.With("env_vars", schema.TextMapping, value.NewMap()),
		schema.With("args", schema.ListOf(schema.Text), value.NewList()),
	}
}

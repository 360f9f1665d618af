package gpg

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// Schema describes kapitan.secrets.gpg.
func (*Backend) Schema() schema.Rule {
	return schema.Object(schema.With("recipients", schema.ListOf(schema.TextMapping), value.NewList()))
}

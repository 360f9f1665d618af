package kms

import (
	"github.com/purser-dev/purser/internal/codec/schema"
)

// Schema describes the type's entry in kapitan.secrets.
func (*Backend) Schema() schema.Rule { return schema.Object(schema.Need("key", schema.Text)) }

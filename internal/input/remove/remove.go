// Package remove is the input type that deletes what its input paths match.
package remove

import (
	"context"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/input"
)

// New returns the remove input type.
func New() input.Type {
	return input.Type{
		Name:   "remove",
		Fields: []schema.Field{schema.Maybe("output_path", schema.Text)},
		Start:  func(host input.Host) input.Input { return remover{host} },
	}
}

type remover struct{ host input.Host }

func (r remover) Compile(context.Context, input.Step) error {
	return r.host.EachMatch(r.host.Remove)
}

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
		Traits: input.ChangesProject | input.Deletes,
		Fields: []schema.Field{schema.Maybe("output_path", schema.Text)},
		Start:  func(input.Host) input.Input { return remover{} },
	}
}

type remover struct{}

func (remover) Compile(_ context.Context, step input.Step) error {
	var matches []string
	err := step.EachMatch(func(path string) error {
		matches = append(matches, path)
		return nil
	})
	if err != nil {
		return err
	}
	return step.Remove(matches)
}

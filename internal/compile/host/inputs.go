package host

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/purser-dev/purser/internal/input"
)

func (h *host) typeWhere(fits func(input.Type) bool) (input.Type, bool) {
	if i := slices.IndexFunc(h.shared.Inputs, fits); i >= 0 {
		return h.shared.Inputs[i], true
	}
	return input.Type{}, false
}

func (h *host) input(t input.Type) input.Input {
	if h.inputs[t.Name] == nil {
		h.inputs[t.Name] = t.Start(h)
	}
	return h.inputs[t.Name]
}

func (h *host) closeInputs(done func(name string) bool) error {
	var failures []error
	for _, t := range h.shared.Inputs {
		in, started := h.inputs[t.Name]
		if !started || !done(t.Name) {
			continue
		}
		delete(h.inputs, t.Name)
		if closer, ok := in.(io.Closer); ok {
			failures = append(failures, closer.Close())
		}
	}
	return errors.Join(failures...)
}

func (h *host) Render(ctx context.Context, template input.Template) (string, error) {
	t, ok := h.typeWhere(func(t input.Type) bool { return t.Traits.Has(input.Renders) })
	if !ok {
		return "", errors.New("no input type renders templates")
	}
	return h.input(t).(input.Renderer).Render(ctx, template)
}

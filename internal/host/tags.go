package host

import (
	"context"

	"github.com/purser-dev/purser/internal/document"
	"github.com/purser-dev/purser/pkg/value"
)

func (h *host) Reveal(ctx context.Context, text string) (string, error) {
	defer h.computing()()
	return h.rewriter.String(ctx, text, document.RevealedTags)
}

func (h *host) RevealEnv(ctx context.Context, v value.Value) (value.Value, error) {
	defer h.computing()()
	return h.rewriter.Env(ctx, v)
}

func (h *host) DumpYAML(documents ...value.Value) string { return h.rewriter.Dump(documents...) }

// computing returns a function that marks the step if anything was revealed in between.
func (h *host) computing() func() {
	before := h.session.Usage()
	return func() {
		after := h.session.Usage()
		h.step.sawRevealed = h.step.sawRevealed || after.Revealed > before.Revealed
		h.step.sawSecret = h.step.sawSecret || after.Secrets > before.Secrets
	}
}

package host

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/value"
)

func (h *host) Reveal(ctx context.Context, text string) (string, error) {
	// Another value could lead to other reads, and a survey must hold for every value.
	if h.world.Mode == Survey && slices.ContainsFunc(h.session.Tags(text), h.session.Reveals) {
		return "", h.Untracked("the value of an env ref")
	}
	defer h.computing()()
	return h.rewriter.Reveal(ctx, text)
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
		if after.Revealed > before.Revealed {
			h.computed, h.step.sawRevealed = true, true
		}
		h.step.sawSecret = h.step.sawSecret || after.Secrets > before.Secrets
	}
}

// readsByRevealedName reports whether a record of these reads would hold a revealed value.
func (h *host) readsByRevealedName(reads map[files.Read]files.Digest) bool {
	for read := range reads {
		if name := h.Display(read.Path); h.world.Refs.Redact(name) != name {
			return true
		}
	}
	return false
}

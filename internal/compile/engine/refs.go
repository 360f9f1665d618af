package engine

import (
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/refs/session"
)

// forRefs adds what a run decides about refs to the project's options.
func (o options) forRefs(refs session.Options, mode host.Mode) session.Options {
	switch {
	case o.Reveal:
		refs.Reveal = session.RevealAll
	case !o.NoRevealEnv:
		refs.Reveal = session.RevealEnv
	}
	if o.EmbedRefs {
		refs.Form = session.Embedded
	}
	switch mode {
	case host.Survey:
		refs.Mode = session.Survey
	case host.Check:
		refs.Mode = session.ReadOnly
	case host.Build:
	}
	return refs
}

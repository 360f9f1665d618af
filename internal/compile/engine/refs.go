package engine

import (
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
)

// forRefs adds what a run decides about refs to the project's options.
func (o options) forRefs(refs session.Options, mode input.Mode) session.Options {
	refs.KeepStale = o.KapitanQuoting || mode == input.Preview
	if mode == input.Preview {
		refs.Mode, refs.StrictEnv = session.Offline, false
		return refs
	}
	switch {
	case o.Reveal:
		refs.Reveal = session.RevealAll
	case !o.NoRevealEnv:
		refs.Reveal = session.RevealEnv
	}
	if o.EmbedRefs {
		refs.Form = session.Embedded
	}
	switch {
	case mode == input.Survey:
		refs.Mode = session.Survey
	case o.Generate == compile.GenerateNever, o.Generate == compile.GenerateUnlessStrict && refs.StrictEnv:
		refs.Mode = session.NoGenerate
	case mode == input.Check:
		refs.Mode = session.ReadOnly
	}
	return refs
}

package session

import (
	"context"
	"path"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// A derivation is a ref file and the one that its tag computes it from.
type derivation struct {
	chain      *refgen.Chain
	sourcePath string
	sourceType refs.Type
	source     *stored // nil if it is absent
}

// derivationOf returns what tag's ref derives from, or nil if that is not another ref file.
// A fault in the functions or the source is for the generator, or the source's own tag, to report.
func (s *Session) derivationOf(ctx context.Context, tag Tag, t refs.Type) *derivation {
	if t.Backend == nil || !strings.Contains(tag.functions, "reveal:") {
		return nil
	}
	chain, err := refgen.Parse(tag.functions)
	if err != nil || chain.Origin == "" {
		return nil
	}
	d := &derivation{chain: chain, sourcePath: refgen.SourcePath(chain.Origin), sourceType: t}
	if d.source, err = s.load(ctx, d.sourcePath); err != nil {
		return nil
	}
	if d.source != nil && d.source.Type != "" {
		d.sourceType, _ = s.store.options.Registry.Lookup(d.source.Type)
	}
	if d.sourceType.Backend == nil || d.sourceType.Source != refs.Stored {
		return nil
	}
	return d
}

// copiesSecret reports whether the derived value is a secret as it is, not a digest or a public key.
func (d *derivation) copiesSecret() bool {
	return d != nil && d.source != nil && d.chain.Copies && d.sourceType.Secrecy != refs.Public
}

// Stamp returns what a ref of type t must say of its source, so that a compile without keys can tell a change.
// Where both files are unencrypted, computing the value again tells, and the file stays as Kapitan writes it.
func Stamp(t, sourceType refs.Type, sourcePath string, source reffile.File) reffile.Origin {
	if t.Secrecy != refs.Encrypted && sourceType.Secrecy != refs.Encrypted {
		return reffile.Origin{}
	}
	return reffile.Origin{Path: sourcePath, Hash: source.Hash(sourcePath)}
}

// CheckCopy refuses to generate a ref that would hold an encrypted secret unencrypted.
func CheckCopy(chain *refgen.Chain, t, sourceType refs.Type) error {
	if !chain.Copies || t.Secrecy == refs.Encrypted || sourceType.Secrecy != refs.Encrypted {
		return nil
	}
	return diag.Newf("it would store the %s secret %s unencrypted, as %s", sourceType.Name, chain.Origin, t.Name).
		WithHint("use the tag ?{" + sourceType.Name + ":" + chain.Origin + "} in its place")
}

// warnIfStale says so if ref is not what its tag would make of the source today.
func (s *Session) warnIfStale(ctx context.Context, tag Tag, t refs.Type, ref *stored, d *derivation) {
	refPath := path.Clean(tag.Path)
	if d == nil || ref == nil || s.store.options.Mode == Survey || s.store.exists(keyOf(t, refPath)) {
		return
	}
	warning := diag.Warningf(diag.Pos{File: s.store.refs.Display(refPath)}, "%s is out of date: it derives from %s, which has changed", refPath, d.sourcePath).
		WithHint("renew it with: purser refs --rotate " + refPath)
	warning.Private, warning.Urgent = true, true
	if d.source == nil {
		s.store.orphans.Store(orphan{refPath, d.sourcePath}, warning)
		return
	}
	if s.isStale(ctx, tag, t, ref, d) {
		s.note(warning)
	}
}

// An orphan is a derived ref whose source was absent. If the run then generates the source, it is stale.
type orphan struct{ path, source string }

func (s *Session) isStale(ctx context.Context, tag Tag, t refs.Type, ref *stored, d *derivation) bool {
	switch encrypted := t.Secrecy == refs.Encrypted || d.sourceType.Secrecy == refs.Encrypted; {
	case encrypted && ref.Origin.Path != "":
		return ref.Origin != Stamp(t, d.sourceType, d.sourcePath, d.source.File)
	case encrypted && !s.RevealsAll():
		return s.store.exists(keyOf(t, d.sourcePath))
	}
	return s.store.stale.Value([3]string{tag.functions, d.source.content, ref.content}, func() bool {
		source, err := s.source(ctx, t, d.chain.Origin)
		if err != nil {
			return false
		}
		want, err := d.chain.Run(ctx, map[string]refgen.Secret{d.chain.Origin: source})
		have, haveErr := s.secret(ctx, t, tag.Path, ref)
		return haveErr == nil && (err != nil || !have.Same(want))
	})
}

package session

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// A derivation is a ref file and the one that its tag computes it from.
type derivation struct {
	chain      *refgen.Chain
	sourcePath string
	sourceType reftypes.Type
	source     *stored // nil if it is absent
}

// derivationOf returns what tag's ref derives from, or nil if that is not another ref file.
// A fault in the functions or the source is for the generator, or the source's own tag, to report.
func (s *Session) derivationOf(ctx context.Context, tag Tag, t reftypes.Type) *derivation {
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
func Stamp(t, sourceType reftypes.Type, sourcePath string, source reffile.File) reffile.Origin {
	if t.Secrecy != refs.Encrypted && sourceType.Secrecy != refs.Encrypted {
		return reffile.Origin{}
	}
	return source.AsOrigin(sourcePath)
}

// CheckCopy refuses to generate a ref that would hold an encrypted secret unencrypted.
func CheckCopy(chain *refgen.Chain, t, sourceType reftypes.Type) error {
	if !chain.Copies || t.Secrecy == refs.Encrypted || sourceType.Secrecy != refs.Encrypted {
		return nil
	}
	return diag.Newf("it would store the %s secret %s unencrypted, as %s", sourceType.Name, chain.Origin, t.Name).
		WithHint("use the tag ?{" + sourceType.Name + ":" + chain.Origin + "} in its place")
}

// checkFresh fails if ref is not what its tag would make of the source today.
func (s *Session) checkFresh(ctx context.Context, tag Tag, t reftypes.Type, ref *stored, d *derivation) error {
	refPath := path.Clean(tag.Path)
	if d == nil || ref == nil || s.store.options.Mode == Survey || s.store.exists(t.ID(refPath)) {
		return nil
	}
	pair := derivedPair{refPath, d.sourcePath}
	stale := d.source != nil && s.isStale(ctx, tag, t, ref, d)
	if d.source == nil || stale {
		s.store.orphans.Store(pair, stale)
	}
	if !stale {
		return nil
	}
	problem := s.store.outOfDate(pair)
	if problem.Severity != diag.Warning {
		return problem
	}
	s.note(problem)
	return nil
}

type derivedPair struct{ path, source string }

func (s *Store) outOfDate(pair derivedPair) *diag.Diagnostic {
	d := diag.Errorf(diag.Pos{File: s.refs.Display(pair.path)}, "%s is out of date: it derives from %s, which has changed", pair.path, pair.source).
		WithHint("renew it with: purser refs --rotate " + pair.path + "; to keep its value, take the functions out of its tag")
	if d.Private, d.Urgent = true, true; s.options.KeepStale {
		d.Severity = diag.Warning
	}
	return d
}

// Outdated reports the derived refs that were used before the run generated their source. It marks those
// files that later runs could not tell from fresh ones.
func (s *Store) Outdated(ctx context.Context) (warnings []*diag.Diagnostic, err error) {
	// A source that another process made meanwhile came before what derives from it.
	generated := map[string]bool{}
	for _, change := range s.Created() {
		generated[path.Clean(change.Path)] = true
	}
	var failures []error
	s.orphans.Range(func(key, reported any) bool {
		pair := key.(derivedPair)
		if !generated[pair.source] {
			return true
		}
		failures = append(failures, s.markStale(ctx, pair))
		switch problem := s.outOfDate(pair); {
		case reported.(bool):
		case problem.Severity == diag.Warning:
			warnings = append(warnings, problem)
		default:
			failures = append(failures, problem)
		}
		return true
	})
	return warnings, errors.Join(failures...)
}

// unknownHash stands for a source that is gone.
const unknownHash = "00000000"

func (s *Store) markStale(ctx context.Context, pair derivedPair) error {
	isEncrypted := func(file reffile.File) bool {
		t, _ := s.options.Registry.Lookup(file.Type)
		return t.Secrecy == refs.Encrypted
	}
	return s.refs.Update(ctx, pair.path, reffile.Shared, func() ([]byte, error) {
		source, sourceErr := s.refs.Read(pair.source)
		file, err := s.refs.Read(pair.path)
		if err = cmp.Or(err, sourceErr); err != nil || file.Origin.Path != "" || !isEncrypted(file) && !isEncrypted(source) {
			return nil, err
		}
		file.Origin = reffile.Origin{Path: pair.source, Hash: unknownHash}
		return file.Bytes()
	})
}

func (s *Session) isStale(ctx context.Context, tag Tag, t reftypes.Type, ref *stored, d *derivation) bool {
	switch encrypted := t.Secrecy == refs.Encrypted || d.sourceType.Secrecy == refs.Encrypted; {
	case encrypted && ref.Origin.Path != "":
		// A store's own tools change a value and not the file.
		if stale := ref.Origin != d.source.AsOrigin(d.sourcePath); stale || !d.sourceType.Points() || !s.RevealsAll() {
			return stale
		}
	case encrypted && !s.RevealsAll():
		return s.store.exists(t.ID(d.sourcePath))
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

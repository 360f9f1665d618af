package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// creates reports whether tag says how to make its ref: by functions, or by naming a place in a store.
func creates(tag Tag, t reftypes.Type) bool {
	_, hashed := tag.hash()
	return tag.functions != "" && !hashed && !tag.embedded() || t.Points() && tag.Location() != nil
}

// ensure makes tag's ref if it is absent. It returns an *absence while a source of its functions is.
func (s *Session) ensure(ctx context.Context, tag Tag, t reftypes.Type) error {
	if present, err := s.isPresent(ctx, t, tag.Path); present || err != nil {
		return err
	}
	if s.store.options.Mode == NoGenerate {
		if t.Source == refs.Environment {
			return nil // its variable may be set
		}
		missing := absent(t, tag.Path)
		missing.refused = true
		return missing
	}
	err := s.generate(ctx, tag, t)
	if missing, ok := errors.AsType[*absence](err); ok {
		missing.neededBy = t.ID(tag.Path)
		return missing
	}
	if err != nil {
		return generatorError{err}
	}
	return nil
}

func (s *Session) isPresent(ctx context.Context, t reftypes.Type, path string) (bool, error) {
	if t.Backend != nil {
		ref, err := s.load(ctx, path)
		return ref != nil, err
	}
	if s.store.options.Mode >= Offline {
		return true, nil
	}
	_, err := s.store.get(ctx, t.Getter, t.ID(path))
	if errors.Is(err, refs.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (s *Session) generate(ctx context.Context, tag Tag, t reftypes.Type) error {
	fresh := newRef{typ: t, draft: refs.Draft{Path: tag.Path, Settings: s.secrets.Get(tag.Type), Location: tag.Location()}}
	// Sources are opened before any lock is taken, so chains that cross between targets cannot deadlock.
	run, err := s.prepare(ctx, tag, &fresh)
	if err != nil {
		return err
	}
	key := t.ID(tag.Path)
	if s.store.options.Mode >= ReadOnly {
		s.store.planned.Store(key, true)
		s.wouldGenerate[tag.Type+":"+tag.Path] = true
		return nil
	}
	s.usage.Generated = true

	// Targets that share this ref wait for one key. Other refs are computed meanwhile.
	turn, _ := s.store.generating.LoadOrStore(key, &sync.Mutex{})
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	if s.store.exists(key) {
		return nil
	}
	if run != nil {
		secret, err := run()
		if err != nil {
			return err
		}
		s.store.hidden.Add(secret.Text)
		fresh.draft.Value, fresh.draft.Base64, fresh.draft.Generated = []byte(secret.Text), secret.Base64, true
	}
	return s.store.create(ctx, fresh)
}

// prepare checks tag's functions and opens their sources. It returns nil if there are none.
func (s *Session) prepare(ctx context.Context, tag Tag, fresh *newRef) (run func() (refgen.Secret, error), err error) {
	if tag.functions == "" {
		return nil, nil
	}
	chain, err := refgen.Parse(tag.functions)
	if err != nil {
		return nil, err
	}
	if d := s.derivationOf(ctx, tag, fresh.typ); d != nil && d.source != nil && s.store.options.Mode != Survey {
		if err := CheckCopy(chain, fresh.typ, d.sourceType); err != nil {
			return nil, err
		}
		fresh.origin, fresh.copiesSecret = Stamp(fresh.typ, d.sourceType, d.sourcePath, d.source.File), d.copiesSecret()
	}
	sources := map[string]refgen.Secret{}
	for _, name := range chain.Sources {
		if mode := s.store.options.Mode; (mode == ReadOnly || mode == Offline) && fresh.typ.Backend != nil {
			if ref, _ := s.load(ctx, refgen.SourcePath(name)); ref != nil {
				continue // nothing will be computed from it
			}
		}
		if sources[name], err = s.source(ctx, fresh.typ, name); err != nil {
			return nil, err
		}
	}
	for _, warning := range chain.Warnings {
		s.place(warning, tag)
		s.note(warning)
	}
	return func() (refgen.Secret, error) { return chain.Run(ctx, sources) }, nil
}

// Source returns what reveal:name gives to a tag of type t. If the ref is absent, the error wraps refs.ErrNotFound.
func (s *Session) Source(ctx context.Context, t reftypes.Type, name string) (refgen.Secret, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret, err := s.source(ctx, t, name)
	if _, absent := errors.AsType[*absence](err); absent {
		err = fmt.Errorf("reveal:%s: %w", name, refs.ErrNotFound)
	}
	return secret, err
}

// source lets a ref file's own type win over t.
func (s *Session) source(ctx context.Context, t reftypes.Type, name string) (refgen.Secret, error) {
	path, subvariable, _ := strings.Cut(name, "@")
	if err := reffile.CheckPath(path); err != nil {
		return refgen.Secret{}, err
	}
	var (
		ref *stored
		err error
	)
	if t.Backend != nil {
		if ref, err = s.load(ctx, path); err != nil {
			return refgen.Secret{}, err
		}
	}
	if s.store.options.Mode == Survey || s.store.options.Mode >= ReadOnly && ref == nil && s.store.isPlanned(t.ID(path)) {
		return refgen.Secret{}, nil // nothing will be computed from it
	}
	if ref != nil && ref.Type != "" {
		if t, _ = s.store.options.Registry.Lookup(ref.Type); t.Backend == nil {
			return refgen.Secret{}, fmt.Errorf("%s has a type that is not known, so reveal cannot read it", s.store.refs.Display(path))
		}
	}
	secret, err := s.secret(ctx, t, path, ref)
	if err == nil {
		secret, err = secret.Pick(subvariable)
	}
	if _, absent := errors.AsType[*absence](err); err != nil && !absent {
		err = diag.Map(err, func(d *diag.Diagnostic) { d.Message = "reveal:" + name + ": " + d.Message })
	}
	return secret, err
}

// Created returns the refs that this run has stored, by path.
func (s *Store) Created() []refs.Change {
	s.storing.Lock()
	defer s.storing.Unlock()
	return slices.SortedFunc(slices.Values(s.created), func(a, b refs.Change) int { return cmp.Compare(a.Path, b.Path) })
}

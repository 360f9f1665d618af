package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// ensure runs tag's functions if its ref is absent. It returns an *absence while one of their sources is.
func (s *Session) ensure(ctx context.Context, tag Tag, t refs.Type) error {
	if present, err := s.isPresent(ctx, t, tag.Path); present || err != nil {
		return err
	}
	err := s.generate(ctx, tag, t)
	if missing, ok := errors.AsType[*absence](err); ok {
		missing.neededBy = keyOf(t, tag.Path)
		return missing
	}
	if err != nil {
		return generatorError{err}
	}
	return nil
}

func (s *Session) isPresent(ctx context.Context, t refs.Type, path string) (bool, error) {
	if t.Backend != nil {
		ref, err := s.load(ctx, path)
		return ref != nil, err
	}
	if s.store.options.Mode == Survey {
		return true, nil
	}
	_, err := s.store.get(ctx, t.Getter, keyOf(t, path))
	if errors.Is(err, refs.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (s *Session) generate(ctx context.Context, tag Tag, t refs.Type) error {
	chain, err := refgen.Parse(tag.functions)
	if err != nil {
		return err
	}
	// Sources are opened before any lock is taken, so chains that cross between targets cannot deadlock.
	sources := map[string]refgen.Secret{}
	for _, name := range chain.Sources {
		if sources[name], err = s.source(ctx, t, name); err != nil {
			return err
		}
	}
	for _, warning := range chain.Warnings {
		s.place(warning, tag)
		s.note(warning)
	}
	key := keyOf(t, tag.Path)
	if mode := s.store.options.Mode; mode == ReadOnly || mode == Survey {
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
	secret, err := chain.Run(ctx, sources)
	if err != nil {
		return err
	}
	s.store.hidden.Add(secret.Text)
	return s.store.create(ctx, t, refs.Draft{
		Path: tag.Path, Value: []byte(secret.Text), Base64: secret.Base64, Generated: true,
		Settings: s.secrets.Get(tag.Type), Location: tag.location(),
	})
}

// source returns what reveal:name gives to a tag of type t. A ref file's own type wins.
func (s *Session) source(ctx context.Context, t refs.Type, name string) (refgen.Secret, error) {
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
	if s.store.options.Mode == Survey || s.store.options.Mode == ReadOnly && (ref != nil || s.store.isPlanned(keyOf(t, path))) {
		return refgen.Secret{}, nil // nothing will be computed from it
	}
	if ref != nil && ref.Type != "" {
		if t, _ = s.store.options.Registry.Lookup(ref.Type); t.Backend == nil {
			return refgen.Secret{}, fmt.Errorf("%s has a type that is not known, so reveal cannot read it", s.store.refs.Display(path))
		}
	}
	secret, err := s.secret(ctx, t, path, ref)
	if err == nil && subvariable != "" {
		secret, err = pick(secret, subvariable)
	}
	if _, absent := errors.AsType[*absence](err); err != nil && !absent {
		err = diag.Map(err, func(d *diag.Diagnostic) { d.Message = "reveal:" + name + ": " + d.Message })
	}
	return secret, err
}

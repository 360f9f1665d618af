package refs

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Compile returns what tag stands for in this run's output: a value, or a hashed or embedded tag.
// It generates an absent ref that has functions. The value of a file or Keeper ref need not be UTF-8.
//
// If the ref, the source of its reveal function or its env value is absent, Compile returns
// the tag's own text and no error: a later tag may generate it. Settle must follow.
func (s *Session) Compile(ctx context.Context, tag Tag) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, ok := s.compiled[tag.text]
	if !ok {
		var err error
		text, err = s.compile(ctx, tag)
		if missing, ok := errors.AsType[*absence](err); ok {
			return s.postpone(tag, missing), nil
		}
		if err != nil {
			return "", s.blame(tag, err)
		}
		s.compiled[tag.text] = text
	}
	if s.Reveals(tag) {
		s.usage.Revealed++
		if tag.Type != envType && tag.Type != plainType {
			s.usage.Secrets++
		}
	}
	return text, nil
}

func (s *Session) compile(ctx context.Context, tag Tag) (string, error) {
	p, err := s.providerFor(ctx, tag)
	if err != nil {
		return "", err
	}
	s.usage.Kept = s.usage.Kept || p.keeper != nil
	if _, hashed := tag.hash(); tag.functions != "" && !hashed && !tag.embedded() && !s.store.options.NoGenerate {
		if err := s.ensure(ctx, tag, p); err != nil {
			return "", err
		}
	}
	opens := tag.Type == plainType || s.Reveals(tag) && (tag.Type == envType || !s.store.options.Survey)
	if p.backend == nil {
		if !opens {
			return tag.bare(), nil
		}
		return s.reveal(ctx, tag, p, nil, tag.subvariable())
	}
	ref, subvariable, err := s.find(ctx, tag)
	switch {
	case err != nil:
		return "", err
	case opens:
		return s.reveal(ctx, tag, p, ref, subvariable)
	case tag.embedded():
		return "?{" + tag.Type + ":" + tag.name + tag.fields + "}", nil
	case ref == nil:
		return "", &absence{typ: tag.Type, key: keyOf(tag.Type, p, tag.Path), harmless: tag.Type == envType}
	case s.store.options.Embed && tag.Type != envType && !s.store.options.Survey:
		payload, err := s.store.payload(ctx, tag, p.backend, ref)
		return "?{" + tag.Type + ":" + payload + ":" + embeddedMark + "}", err
	}
	return "?{" + tag.Type + ":" + tag.name + ":" + ref.Hash(tag.Path) + "}", nil
}

// providerFor returns what serves a tag that makes sense for its type.
func (s *Session) providerFor(ctx context.Context, tag Tag) (provider, error) {
	p, err := s.store.provider(ctx, tag.Type)
	if err == nil {
		err = tag.check()
	}
	switch {
	case err != nil:
	case p.backend == nil && tag.fields != "":
		err = fmt.Errorf("a %s ref has no ref file, so its tag has no hash or other field after the path", tag.Type)
	case tag.Type == fileType && tag.functions != "":
		err = diag.Errorf(diag.Pos{}, "a file ref cannot have generator functions: a missing mount must not become a new secret").
			WithHint("drop the functions, or use a type such as base64 or age")
	case tag.Type == envType && tag.embedded():
		err = errors.New("an env ref cannot be embedded")
	case !tag.embedded():
		err = reffile.CheckPath(tag.Path)
	}
	return p, err
}

// find returns the ref that tag names or carries, or nil, and the sub-variable to pick.
func (s *Session) find(ctx context.Context, tag Tag) (ref *stored, subvariable string, err error) {
	if tag.embedded() {
		file, subvariable, err := reffile.ParsePayload(tag.name)
		if err != nil {
			return nil, "", err
		}
		content, err := file.Payload("")
		return &stored{File: file, content: content, embedded: true}, subvariable, err
	}
	ref, err = s.load(ctx, tag.Path)
	if hash, ok := tag.hash(); ok && ref != nil && hash != ref.Hash(tag.Path) {
		err = diag.Errorf(diag.Pos{}, "the tag's hash is %q, but %s now has the hash %q", withoutPayload(hash), s.store.refs.Display(tag.Path), ref.Hash(tag.Path)).
			WithHint("the ref has changed since this tag was written: compile again, or remove the hash from the tag")
	}
	return ref, tag.subvariable(), err
}

// Prefetch opens the refs that Compile will reveal for tags, several at once. Failures surface in Compile.
func (s *Session) Prefetch(ctx context.Context, tags []Tag) {
	if !s.store.options.Reveal || s.store.options.Survey {
		return
	}
	var group errgroup.Group
	group.SetLimit(maxOpening)
	for _, open := range s.openings(ctx, tags) {
		group.Go(open)
	}
	_ = group.Wait()
}

func (s *Session) openings(ctx context.Context, tags []Tag) []func() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var openings []func() error
	seen := map[[2]string]bool{}
	for _, tag := range tags {
		id := [2]string{tag.Type, tag.Path}
		if tag.embedded() {
			id[1] = tag.name
		}
		switch _, done := s.compiled[tag.text]; {
		case done, seen[id], tag.Type == plainType, tag.Type == base64Type, tag.Type == envType, tag.Type == fileType:
			continue
		}
		seen[id] = true
		if open := s.opening(ctx, tag); open != nil {
			openings = append(openings, func() error { _, err := open(); return err })
		}
	}
	return openings
}

func (s *Session) opening(ctx context.Context, tag Tag) func() ([]byte, error) {
	p, err := s.providerFor(ctx, tag)
	if err != nil {
		return nil
	}
	if p.keeper != nil {
		return func() ([]byte, error) { return s.store.get(ctx, p.keeper, keyOf(tag.Type, p, tag.Path)) }
	}
	ref, _, err := s.find(ctx, tag)
	if ref == nil || err != nil {
		return nil
	}
	return func() ([]byte, error) { return s.store.open(ctx, tag.Type, p.backend, ref) }
}

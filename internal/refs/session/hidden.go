package session

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/pkg/refs"
)

// IsPublic reports whether every compile writes the value of tag, as it does a plain ref's.
func (s *Session) IsPublic(tag Tag) bool {
	t, known := s.store.options.Registry.Lookup(tag.Type)
	return known && t.Secrecy == refs.Public && !tag.IsEnv()
}

// IsSecret reports whether the type or the path of tag says that its value is secret.
func (s *Session) IsSecret(tag Tag) bool {
	if tag.IsEnv() {
		return s.store.isSecretEnv(tag, "")
	}
	return !s.IsPublic(tag)
}

// Embeds reports whether the tags that stay carry their ref files.
func (s *Session) Embeds() bool { return s.store.options.Form == Embedded }

// Hidden is Compile for a tag that stays, and that the output may never show: it is in base64, or given to a chart.
// Its generator runs, StrictEnv applies and its file must suit it. Any other fault is left to whoever meets
// the tag later, and the tag stays as it is written.
func (s *Session) Hidden(ctx context.Context, tag Tag) (string, error) {
	if tag.functions != "" || tag.IsEnv() && s.store.options.StrictEnv {
		r, err := s.Compile(ctx, tag)
		return r.Text, err
	}
	s.Depend(ctx, tag)
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.compile(ctx, tag)
	if err == nil {
		return r.Text, nil
	}
	if _, ok := errors.AsType[typeMismatch](err); ok {
		return "", s.blame(tag, err)
	}
	return tag.text, nil
}

// IsStrict reports whether an env tag that stays must have a value too.
func (s *Session) IsStrict() bool { return s.store.options.StrictEnv }

// Peek returns what a public tag stands for, which the output may never show. Like Hidden, it leaves a fault to whoever meets the tag later.
func (s *Session) Peek(ctx context.Context, tag Tag) (_ Replacement, found bool) {
	_, _ = s.Hidden(ctx, tag) // generates the ref, and records the reads
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.compile(ctx, tag)
	return r, err == nil && !r.Stays
}

// IsEmpty reports whether the file of a ref that is not encrypted shows that its value is empty.
func (s *Session) IsEmpty(ctx context.Context, tag Tag) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.typeOf(ctx, tag)
	if err != nil || t.Secrecy != refs.Unencrypted || t.Source != refs.Stored {
		return false
	}
	ref, _, err := s.find(ctx, tag, t)
	return err == nil && ref != nil && ref.Data == ""
}

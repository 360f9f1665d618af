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

// ChangesWithValue reports whether a compiled tag is another one once its ref has another value.
func (t Tag) ChangesWithValue() bool {
	_, hashed := t.hash()
	return !t.IsEnv() && (hashed || t.embedded())
}

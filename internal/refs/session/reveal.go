package session

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// reveal returns a tag's value. ref is its file or payload, if it has one.
func (s *Session) reveal(ctx context.Context, tag Tag, t reftypes.Type, ref *stored, subvariable string, d *derivation) (Replacement, error) {
	secret, err := s.secret(ctx, t, tag.Path, ref)
	if err != nil {
		return Replacement{}, err
	}
	if secret, err = secret.Pick(subvariable); err != nil {
		return Replacement{}, err
	}
	r := Replacement{Text: secret.Text, Secret: t.Secrecy != refs.Public || d.copiesSecret()}
	if r.Revealed = r.Secret || s.Reveals(tag); r.Revealed {
		s.store.hidden.Add(r.Text)
	}
	return r, nil
}

// secret returns the whole value of a ref, or an *absence.
func (s *Session) secret(ctx context.Context, t reftypes.Type, path string, ref *stored) (refgen.Secret, error) {
	switch {
	case t.Source == refs.Environment:
		answer, err := s.envValue(t, path, ref)
		return refgen.Secret{Text: answer.Value}, err
	case t.Source == refs.Mounted:
		text, err := s.mounted(t, path)
		return refgen.Secret{Text: text}, err
	case t.Getter != nil:
		secret, err := s.store.get(ctx, t.Getter, t.ID(path))
		if errors.Is(err, refs.ErrNotFound) {
			missing := absent(t, path)
			if _, stores := t.Getter.(refs.Keeper); !stores { // only the store can say where it looked
				said := diag.All(err)[0]
				missing.problem = diag.Newf("?{%s:%s}: %s", t.Name, path, said.Message).WithHint(said.Hint)
			}
			err = missing
		}
		return refgen.Secret{Text: string(secret)}, err
	case ref == nil:
		return refgen.Secret{}, absent(t, path)
	case t.Secrecy == refs.Public:
		text, err := t.Backend.Open(ctx, ref.record())
		return refgen.Secret{Text: string(text), Base64: ref.Base64}, err
	}
	secret, err := s.open(ctx, t, ref)
	return refgen.Secret{Text: reffile.Text(secret), Base64: ref.Base64}, err
}

func (s *Session) mounted(t reftypes.Type, path string) (string, error) {
	if _, err := s.store.secrets.Resolve(path); err != nil {
		return "", err
	}
	data, found, err := s.read(s.store.secrets, path)
	if !found && err == nil {
		err = absent(t, path)
	}
	s.store.hidden.Add(string(data))
	return string(data), err
}

// open returns a ref's secret, which its backend is asked for once a run.
func (s *Session) open(ctx context.Context, t reftypes.Type, ref *stored) ([]byte, error) {
	if own, _ := s.store.options.Registry.Lookup(ref.Type); own.Backend != nil && own.Name != t.Name && t.Secrecy == refs.Encrypted {
		return nil, diag.Newf("its file has the type %s, which %s cannot open", own.Name, t.Name).
			WithHint("write " + own.Name + " in the tag, or convert the ref with purser refs --update " + t.Name + ":PATH")
	}
	return s.store.opened.Get(ctx, ref.key(t.Name), func() ([]byte, error) {
		record := ref.record()
		record.Settings = s.secrets.Get(t.Name)
		return s.store.call(ctx, func() ([]byte, error) { return t.Backend.Open(ctx, record) })
	})
}

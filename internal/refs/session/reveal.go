package session

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// reveal returns a tag's value. ref is its file or payload, if it has one.
func (s *Session) reveal(ctx context.Context, tag Tag, t refs.Type, ref *stored, subvariable string) (Replacement, error) {
	secret, err := s.secret(ctx, t, tag.Path, ref)
	if err != nil {
		return Replacement{}, err
	}
	revealed := s.Reveals(tag)
	secret, err = s.picked(secret, subvariable, revealed)
	return Replacement{Text: secret.Text, Revealed: revealed, Secret: t.Secrecy != refs.Public}, err
}

// picked returns the part of secret that a sub-variable names, or all of it. With hide, messages will not show it.
func (s *Session) picked(secret refgen.Secret, subvariable string, hide bool) (_ refgen.Secret, err error) {
	if subvariable != "" {
		secret, err = pick(secret, subvariable)
	}
	if hide {
		s.store.hidden.Add(secret.Text)
	}
	return secret, err
}

// secret returns the whole value of a ref, or an *absence.
func (s *Session) secret(ctx context.Context, t refs.Type, path string, ref *stored) (refgen.Secret, error) {
	switch {
	case t.Source == refs.Environment:
		answer, err := s.envValue(t, path, ref)
		return refgen.Secret{Text: answer.Value}, err
	case t.Source == refs.Mounted:
		text, err := s.mounted(t, path)
		return refgen.Secret{Text: text}, err
	case t.Getter != nil:
		secret, err := s.store.get(ctx, t.Getter, keyOf(t, path))
		if errors.Is(err, refs.ErrNotFound) {
			err = absent(t, path)
		}
		return refgen.Secret{Text: string(secret)}, err
	case ref == nil:
		return refgen.Secret{}, absent(t, path)
	case t.Secrecy == refs.Public:
		text, err := t.Backend.Open(ctx, ref.record())
		return refgen.Secret{Text: string(text), Base64: ref.Base64}, err
	}
	secret, err := s.store.open(ctx, t, ref)
	return refgen.Secret{Text: reffile.Text(secret), Base64: ref.Base64}, err
}

func (s *Session) mounted(t refs.Type, path string) (string, error) {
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

// pick returns one scalar of a secret that is a YAML mapping. An error repeats only the keys that the tag names.
func pick(secret refgen.Secret, subvariable string) (refgen.Secret, error) {
	// A mapping is never valid base64, so one that does not decode was decoded by its backend, as vaultkv does.
	text, encoded := reffile.DecodeBase64(secret.Text)
	if encoded = encoded && secret.Base64; !encoded {
		text = []byte(secret.Text)
	}
	v, err := codec.ReadYAML(text, codec.ReadOptions{Private: true, AllText: true})
	if err != nil {
		return refgen.Secret{}, fmt.Errorf("the value is not valid YAML, so it has no sub-variable %s", subvariable)
	}
	place := "the value"
	for key := range strings.SplitSeq(subvariable, ".") {
		if v.Kind() != value.Map {
			return refgen.Secret{}, fmt.Errorf("%s is not a YAML mapping, so it has no key %q", place, key)
		}
		child, ok := v.Lookup(key)
		if !ok {
			return refgen.Secret{}, diag.Newf("%s has no key %q", place, key).WithHint(nearKey(v, key))
		}
		v, place = child, fmt.Sprintf("the key %q", key)
	}
	if v.Kind() == value.Map || v.Kind() == value.List {
		return refgen.Secret{}, fmt.Errorf("%s holds a %s, and a sub-variable must be a scalar", place, v.Kind())
	}
	if encoded {
		return refgen.Secret{Text: base64.StdEncoding.EncodeToString([]byte(v.Text())), Base64: true}, nil
	}
	return refgen.Secret{Text: v.Text()}, nil
}

// nearKey does not name the key, since keys are part of the secret.
func nearKey(mapping value.Value, key string) string {
	var keys []string
	for _, entry := range mapping.Entries() {
		keys = append(keys, entry.Key.Text())
	}
	if _, ok := suggest.Nearest(key, keys); ok {
		return "it has a key that is spelled almost like that"
	}
	return ""
}

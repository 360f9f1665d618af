package refs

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
	"github.com/purser-dev/purser/pkg/value"
)

// reveal returns a tag's value. ref is its file or payload, if it has one.
func (s *Session) reveal(ctx context.Context, tag Tag, p provider, ref *stored, subvariable string) (string, error) {
	secret, err := s.secret(ctx, tag.Type, tag.Path, p, ref)
	if err == nil && subvariable != "" {
		secret, err = pick(secret, subvariable)
	}
	if err == nil && s.Reveals(tag) {
		s.store.hidden.Add(secret.Text)
	}
	return secret.Text, err
}

// secret returns the whole value of a ref, or an *absence.
func (s *Session) secret(ctx context.Context, typ, path string, p provider, ref *stored) (refgen.Secret, error) {
	missing := &absence{typ: typ, key: keyOf(typ, p, path)}
	switch {
	case typ == envType:
		text, err := s.envValue(path, ref, missing)
		return refgen.Secret{Text: text}, err
	case typ == fileType:
		text, err := s.fileValue(path, missing)
		return refgen.Secret{Text: text}, err
	case p.keeper != nil:
		secret, err := s.store.get(ctx, p.keeper, missing.key)
		if errors.Is(err, ErrNotFound) {
			err = missing
		}
		return refgen.Secret{Text: string(secret)}, err
	case ref == nil:
		return refgen.Secret{}, missing
	case typ == plainType:
		return refgen.Secret{Text: ref.Data, Base64: ref.Base64}, nil
	}
	secret, err := s.store.open(ctx, typ, p.backend, ref)
	return refgen.Secret{Text: reffile.Text(secret), Base64: ref.Base64}, err
}

func (s *Session) envValue(path string, ref *stored, missing *absence) (string, error) {
	s.usage.EnvPaths = insertSorted(s.usage.EnvPaths, path)
	env, err := s.env()
	if err != nil {
		return "", envFileError{err}
	}
	var fallback *string
	if ref != nil {
		fallback = &ref.Data
	}
	answer := env.Lookup(path, fallback)
	if !answer.Found() {
		missing.problem = answer.Missing(s.store.refs.Display(path), s.store.writeCommand(envType, path))
		if s.store.options.StrictEnv {
			missing.key = refKey{} // a default that appears later is no help
		}
		return "", missing
	}
	s.note(answer.Note())
	s.store.hidden.Add(answer.Value)
	return answer.Value, nil
}

func (s *Session) fileValue(path string, missing *absence) (string, error) {
	if _, err := s.store.secrets.Resolve(path); err != nil {
		return "", err
	}
	data, found, err := s.read(s.store.secrets, path)
	if !found && err == nil {
		err = missing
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
			return refgen.Secret{}, diag.Errorf(diag.Pos{}, "%s has no key %q", place, key).WithHint(nearKey(v, key))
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

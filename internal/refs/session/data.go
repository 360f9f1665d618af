package session

import (
	"context"
	"path"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// refuseTags keeps an env value data: `refs --reveal` could not tell a tag in it from one that the project wrote.
func (s *Session) refuseTags(ctx context.Context, tag Tag, env EnvValue, value string) error {
	if s.RevealsAll() {
		return nil
	}
	if decoded, ok := reffile.DecodeBase64(value); ok && tag.InSecret {
		value = string(decoded)
	}
	for _, inner := range s.Tags(value) {
		if s.givesSecret(ctx, env, inner) {
			return holdsTag(env, inner.Type)
		}
	}
	return nil
}

// RefuseFormed is for a tag that the value of the env tag outer forms with the text beside it.
func (s *Session) RefuseFormed(ctx context.Context, outer Tag, env EnvValue, formed Tag) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.givesSecret(ctx, env, formed) {
		return s.blame(outer, holdsTag(env, formed.Type))
	}
	return nil
}

// givesSecret reports whether revealing a tag in the value of env would give a secret, as far as one Session can tell.
func (s *Session) givesSecret(ctx context.Context, env EnvValue, inner Tag) bool {
	t, err := s.store.options.Registry.Find(inner.Type)
	switch {
	case err != nil:
		return inner.isChecksum()
	case t.Secrecy != refs.Public && (!s.Reveals(inner) || s.store.isSecretEnv(inner, "")):
		return true
	case inner.embedded():
		return false
	}
	// A tag's type need not be that of its file.
	if ref, _ := s.load(ctx, inner.Path); ref != nil {
		if own, _ := s.store.options.Registry.Lookup(ref.Type); own.Secrecy != refs.Public && own.Source != refs.Environment && ref.Type != "" {
			return true
		}
	}
	variables, err := s.env()
	if !inner.IsEnv() || err != nil {
		return false
	}
	s.envPaths[inner.Path] = true
	answer := variables.Lookup(inner.Path, nil)
	if answer.Found() {
		s.envValues[EnvValue{Path: path.Clean(inner.Path), Variable: env.Variable, Default: env.Default, Quoted: true}] = true
	}
	return s.store.isSecretEnv(inner, answer.Value)
}

// quotedSecrets finds the values that hold the tag of an env ref which is secret by where the run wrote it.
func quotedSecrets(values []EnvValue) (problems []*diag.Diagnostic) {
	secret := map[string]bool{}
	for _, v := range values {
		secret[v.Path] = secret[v.Path] || v.Secret
	}
	for _, v := range values {
		if v.Quoted && secret[v.Path] {
			problems = append(problems, holdsTag(v, "env"))
		}
	}
	return diag.Merge(problems)
}

func holdsTag(env EnvValue, typ string) *diag.Diagnostic {
	holder := "the value of " + env.Variable
	if env.Default {
		holder = "the stored default for " + env.Variable
	}
	return diag.Newf("%s holds a tag of the type %s, where purser refs --reveal would later put a secret", holder, typ).
		WithHint("take the tag out of the value; compile --reveal leaves it as text, since nothing is revealed afterwards")
}

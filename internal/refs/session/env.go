package session

import (
	"path"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/pkg/refs"
)

// An EnvValue says where an env ref's value comes from, and never what it is.
type EnvValue struct {
	Path     string
	Variable string // the one that gave the value, or else the one to set
	Default  bool   // the stored default gave it
	Secret   bool
}

func (s *Session) compileEnv(tag Tag, t refs.Type, ref *stored) (Replacement, error) {
	if !s.Reveals(tag) {
		if ref == nil {
			missing := absent(t, tag.Path)
			missing.harmless = true
			return Replacement{}, missing
		}
		return staying(tag.hashed(ref)), nil
	}
	answer, err := s.envValue(t, tag.Path, ref)
	if err != nil {
		return Replacement{}, err
	}
	whole := refgen.Secret{Text: answer.Value}
	picked, err := s.picked(whole, tag.subvariable(), true)
	if err != nil {
		return Replacement{}, err
	}
	env := EnvValue{Path: path.Clean(tag.Path), Variable: answer.Variable, Default: answer.Origin == envref.Default}
	env.Secret = s.store.isSecretEnv(tag, picked.Text)
	s.envValues[env] = true
	return Replacement{Text: picked.Text, Revealed: true, Secret: env.Secret, Env: &env}, nil
}

func (s *Store) isSecretEnv(tag Tag, value string) bool {
	switch refPath := path.Clean(tag.Path); {
	case s.options.SecretEnv.Match(refPath):
		return true
	case s.options.PublicEnv.Match(refPath):
		return false
	}
	return tag.InSecret || envref.NamesSecret(tag.name) || envref.LooksSecret(value)
}

// envValue looks an env ref up. ref holds its default, or is nil.
func (s *Session) envValue(t refs.Type, refPath string, ref *stored) (envref.Answer, error) {
	s.envPaths[refPath] = true
	env, err := s.env()
	if err != nil {
		return envref.Answer{}, envFileError{err}
	}
	var fallback *string
	if ref != nil {
		fallback = &ref.Data
	}
	answer := env.Lookup(refPath, fallback)
	if !answer.Found() {
		missing := absent(t, refPath)
		missing.problem = answer.Missing(s.store.refs.Display(refPath), s.store.writeCommand(t, refPath))
		if s.store.options.StrictEnv {
			missing.key = refKey{} // a default that appears later is no help
		}
		return answer, missing
	}
	s.note(answer.Note())
	s.store.hidden.Add(answer.Value)
	return answer, nil
}

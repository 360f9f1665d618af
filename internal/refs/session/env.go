package session

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// An EnvValue says where an env ref's value comes from, and never what it is.
type EnvValue struct {
	Path     string
	Variable string // the one that gave the value, or else the one to set
	Default  bool   // the stored default gave it
	Secret   bool
}

// compare orders the values of one Session, in which a path has one variable.
func (v EnvValue) compare(other EnvValue) int {
	if v.Path == other.Path && v.Secret != other.Secret {
		return map[bool]int{false: -1, true: 1}[v.Secret]
	}
	return cmp.Compare(v.Path, other.Path)
}

func (s *Session) compileEnv(tag Tag, t refs.Type, ref *stored) (Replacement, error) {
	// A tag that stays is looked up too under StrictEnv, so that a deploy job fails before its last step.
	if s.Reveals(tag) || s.store.options.StrictEnv {
		r, err := s.revealEnv(tag, t, ref)
		if err != nil || s.Reveals(tag) {
			return r, err
		}
	}
	if ref == nil {
		missing := absent(t, tag.Path)
		missing.harmless = true
		return Replacement{}, missing
	}
	return staying(tag.hashed(ref)), nil
}

func (s *Session) revealEnv(tag Tag, t refs.Type, ref *stored) (Replacement, error) {
	answer, err := s.envValue(t, tag.Path, ref)
	if err != nil {
		return Replacement{}, err
	}
	picked, err := refgen.Secret{Text: answer.Value}.Pick(tag.subvariable())
	if err != nil {
		return Replacement{}, err
	}
	s.store.hidden.Add(picked.Text)
	env := EnvValue{Path: path.Clean(tag.Path), Variable: answer.Variable, Default: answer.Origin == envref.Default}
	env.Secret = s.store.isSecretEnv(tag, picked.Text)
	s.envValues[env] = true
	if s.Reveals(tag) {
		err = s.refuseTags(tag, env, picked.Text)
	}
	return Replacement{Text: picked.Text, Revealed: true, Secret: env.Secret, Env: &env}, err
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

// refuseTags keeps an env value data: `refs --reveal` could not tell a tag in it from one that the project wrote.
func (s *Session) refuseTags(tag Tag, env EnvValue, value string) error {
	if s.RevealsAll() {
		return nil
	}
	if decoded, ok := reffile.DecodeBase64(value); ok && tag.InSecret {
		value = string(decoded)
	}
	for _, inner := range s.Tags(value) {
		t, err := s.store.options.Registry.Find(inner.Type)
		if err != nil || t.Secrecy == refs.Public || s.Reveals(inner) && !s.store.isSecretEnv(inner, "") {
			continue
		}
		holder := "the value of " + env.Variable
		if env.Default {
			holder = "its stored default"
		}
		return diag.Newf("%s holds a tag of the type %s, where purser refs --reveal would later put a secret", holder, t.Name).
			WithHint("take the tag out of the value; compile --reveal leaves it as text, since nothing is revealed afterwards")
	}
	return nil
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
		missing.problem = answer.Missing(s.store.refs.Display(refPath), s.store.WriteCommand(t, refPath))
		if s.store.options.StrictEnv {
			missing.key = refKey{} // a default that appears later is no help
		}
		return answer, missing
	}
	s.note(answer.Note())
	s.store.hidden.Add(answer.Value)
	return answer, nil
}

// HideEnv makes messages hide the values of env refs that an earlier run put into files which this one uses.
func (s *Session) HideEnv(ctx context.Context, values []EnvValue) {
	for _, t := range s.store.options.Registry.Types() {
		if t.Source != refs.Environment {
			continue
		}
		for _, v := range values {
			for _, tag := range s.Tags("?{" + t.Name + ":" + v.Path + "}") {
				_, _ = s.Compile(ctx, tag) // it gave a value before, and nothing has changed
			}
		}
	}
}

// CheckEnv refuses a variable that feeds two secret paths. values are those of a whole run, skipped targets included.
func CheckEnv(values []EnvValue) error {
	fed := map[string][]string{}
	for _, v := range values {
		if v.Secret && !v.Default {
			fed[v.Variable] = append(fed[v.Variable], v.Path)
		}
	}
	var problems []*diag.Diagnostic
	for _, variable := range slices.Sorted(maps.Keys(fed)) {
		paths := slices.Compact(slices.Sorted(slices.Values(fed[variable])))
		if len(paths) == 1 {
			continue
		}
		var tags, own []string
		for _, refPath := range paths {
			tags = append(tags, "?{env:"+refPath+"}")
			if name := envref.PathVariable(refPath); !strings.EqualFold(name, variable) {
				own = append(own, name)
			}
		}
		hint := "rename one of the refs"
		if len(own) > 0 {
			hint = "give each its own variable (" + strings.Join(own, ", ") + "), or compile one environment at a time"
		}
		problems = append(problems, diag.Newf("%s would give one value to different secrets: %s", variable, strings.Join(tags, ", ")).WithHint(hint))
	}
	return diag.Join(problems)
}

package session

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// An EnvValue says where an env ref's value comes from, and never what it is.
type EnvValue struct {
	Path     string
	Variable string // the one that gave the value, or else the one to set
	Default  bool   // the stored default gave it
	Secret   bool
	Quoted   bool // the value of Variable only holds the tag of Path
}

func (v EnvValue) compare(other EnvValue) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(cmp.Compare(v.Path, other.Path), rank[v.Secret]-rank[other.Secret], rank[v.Quoted]-rank[other.Quoted], cmp.Compare(v.Variable, other.Variable))
}

func (s *Session) compileEnv(ctx context.Context, tag Tag, t reftypes.Type, ref *stored) (Replacement, error) {
	// A tag that stays is looked up too under StrictEnv, so that a deploy job fails before its last step.
	if s.Reveals(tag) || s.store.options.StrictEnv {
		r, err := s.revealEnv(ctx, tag, t, ref)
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

func (s *Session) revealEnv(ctx context.Context, tag Tag, t reftypes.Type, ref *stored) (Replacement, error) {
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
		err = s.refuseTags(ctx, tag, env, picked.Text)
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

// envValue looks an env ref up. ref holds its default, or is nil.
func (s *Session) envValue(t reftypes.Type, refPath string, ref *stored) (envref.Answer, error) {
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
			missing.key = reftypes.ID{} // a default that appears later is no help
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
			if v.Quoted {
				continue
			}
			for _, tag := range s.Tags("?{" + t.Name + ":" + v.Path + "}") {
				_, _ = s.Compile(ctx, tag) // it gave a value before, and nothing has changed
			}
		}
	}
}

// CheckEnv refuses a variable that feeds two secret paths, or holds the tag of one.
// values are those of a whole run, skipped targets included.
func CheckEnv(values []EnvValue) error {
	fed := map[string][]string{}
	for _, v := range values {
		if v.Secret && !v.Default {
			fed[v.Variable] = append(fed[v.Variable], v.Path)
		}
	}
	problems := quotedSecrets(values)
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

// EnvHider returns a function that blanks out the values of all env refs' variables, used by this run or not.
// It looks for them when it is first called.
func (s *Store) EnvHider() func(string) string {
	all := sync.OnceValue(func() *redact.Secrets {
		secrets := &redact.Secrets{}
		for _, values := range s.env.Values() {
			for _, value := range values {
				secrets.Add(value)
			}
		}
		return secrets
	})
	return func(text string) string { return all().Hide(s.Redact(text)) }
}

// EnvValues returns the values of each variable that an env ref could name, used by this run or not.
func (s *Store) EnvValues() map[string][]string { return s.env.Values() }

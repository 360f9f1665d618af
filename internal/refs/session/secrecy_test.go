package session_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func replacement(t *testing.T, s *session.Session, text string, inSecret bool) session.Replacement {
	t.Helper()
	tag := s.Tags(text)[0]
	tag.InSecret = inSecret
	r, err := s.Compile(t.Context(), tag)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhichEnvValuesAreSecret(t *testing.T) {
	s := newSession(session.Options{
		Reveal: session.RevealEnv, Dir: t.TempDir(), PublicEnv: []string{"*_key", "lic*"}, SecretEnv: []string{"licence"},
		LookupEnv: func(name string) (string, bool) {
			return map[bool]string{true: "pg://a:b@c", false: "v"}[strings.HasSuffix(name, "url")], true
		},
	})
	for _, c := range []struct {
		tag              string
		inSecret, secret bool
	}{
		{"?{env:tag}", false, false}, {"?{env:tag}", true, true}, {"?{env:db/password}", false, true}, {"?{env:url}", false, true},
		{"?{env:a/sort_key}", false, false}, {"?{env:a/sort_key}", true, false},
	} {
		if r := replacement(t, s, c.tag, c.inSecret); !r.Revealed || r.Secret != c.secret || r.Env.Secret != c.secret {
			t.Errorf("%+v gives %+v", c, r)
		}
	}
	if r := replacement(t, s, "?{env:licence}", false); r != (session.Replacement{Text: "?{env:licence}", Stays: true}) {
		t.Errorf("a secret-env ref gives %+v", r)
	}
}

func TestAVariableMayNameTheWholePath(t *testing.T) {
	variables := map[string]string{"KAPITAN_VAR_db_pw": "last part", "KAPITAN_VAR_EU_PROD_DB_PW": "whole", "KAPITAN_VAR_ci_db_pw": ""}
	o := session.Options{Reveal: session.RevealEnv, LookupEnv: environment(variables), Dir: project(t, contents{".env": "KAPITAN_VAR_dev_db_pw=file"})}
	expect(t, o, "?{env:eu/prod/db-pw}, ?{env:us/prod/db-pw}, ?{env:dev/db-pw}", "whole, last part, file")
	o.StrictEnv = true
	expectError(t, o, "?{env:ci/db-pw}", "KAPITAN_VAR_ci_db_pw is empty")
}

func TestOneVariableFeedsOneSecret(t *testing.T) {
	variables := map[string]string{"KAPITAN_VAR_password": "HUNTER2", "KAPITAN_VAR_region": "eu"}
	dir := project(t, contents{"refs/a/token": "data: x", "refs/b/token": "data: y"})
	s := newSession(session.Options{Reveal: session.RevealEnv, LookupEnv: environment(variables), Dir: dir})
	check := func(text string) string {
		if _, err := replace(t.Context(), s, text); err != nil {
			t.Fatal(err)
		}
		return shown(diag.All(session.CheckEnv(s.Usage().Env))...)
	}
	if got := check("?{env:a/region} ?{env:b/region} ?{env:a/token} ?{env:b/token} ?{env:a/password} ?{env:a/./password}"); got != "" {
		t.Error(got)
	}
	if got := check("?{env:b/password}"); !strings.Contains(got, "?{env:a/password}, ?{env:b/password}") || !strings.Contains(got, "KAPITAN_VAR_b_password") {
		t.Errorf("got %q", got)
	}
}

func TestAnEnvValueCannotHoldTheTagOfASecret(t *testing.T) {
	for text, refused := range map[string]bool{
		"?{base64:HUNTER2}": true, "a ?<file:HUNTER2>": true, `?\u003cbase64:HUNTER2\u003e`: true, "?{env:token}": true, "?{env:licence}": true,
		"?{env:region}": false, "?{plain:motto}": false, "?{nothing:known}": false,
	} {
		o := session.Options{Reveal: session.RevealEnv, Dir: t.TempDir(), SecretEnv: []string{"licence"}, LookupEnv: environment(map[string]string{"KAPITAN_VAR_title": text})}
		if refused {
			expectError(t, o, "?{env:title}", "KAPITAN_VAR_title holds a tag")
			o.Reveal = session.RevealAll
		}
		expect(t, o, "?{env:title}", text)
	}
}

func TestTagAndFileAgreeOnEncryption(t *testing.T) {
	o := session.Options{Registry: (&safe{}).registry(), Dir: project(t, contents{
		"refs/open": "{data: b3Blbg==, type: base64}", "refs/closed": "{data: HUNTER2, type: safe}",
	})}
	expectError(t, o, "?{safe:open}", "the tag says safe", "is a base64 ref", "--update safe:open")
	for _, typ := range []string{"plain", "base64", "env"} {
		expectError(t, o, "?{"+typ+":closed}", "the tag says "+typ, "the type safe")
	}
	expectError(t, o, "?{base64:copy||reveal:closed}", "would store the safe secret closed unencrypted")
	o.Mode = session.Survey
	expect(t, o, "?{safe:open} ?{plain:closed}", "?{safe:open} ?{plain:closed}")
}

func TestAPlainCopyOfASecretIsSecret(t *testing.T) {
	dir := t.TempDir()
	s := newSession(session.Options{Dir: dir})
	replacement(t, s, "?{base64:pw||random}", false)
	if !replacement(t, s, "?{plain:copy||reveal:pw}", false).Secret || replacement(t, s, "?{plain:sum||reveal:pw|sha256}", false).Secret {
		t.Error("only the copy is a secret")
	}
	for name, private := range map[string]bool{"pw": true, "copy": true, "sum": false} {
		info, err := os.Stat(filepath.Join(dir, "refs", name))
		if err != nil || private && runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestADerivedRefWhoseSourceChangedIsRefused(t *testing.T) {
	for _, types := range [][2]string{{"base64", "plain"}, {"safe", "plain"}, {"base64", "safe"}} {
		backend := &safe{}
		o := session.Options{Dir: t.TempDir(), Registry: backend.registry()}
		source, derived := "?{"+types[0]+":key||random}", "?{"+types[1]+":sum||reveal:key|sha256}"
		problems := func(text string) string {
			store := session.NewStore(o)
			s := store.NewSession(value.Value{}, nil)
			_, err := replace(t.Context(), s, text)
			_, late := store.Outdated(t.Context())
			return shown(diag.All(errors.Join(err, late))...)
		}
		if got := problems(source+derived) + problems(derived); got != "" {
			t.Errorf("%v: %s", types, got)
		}
		if err := os.Remove(filepath.Join(o.Dir, "refs", "key")); err != nil {
			t.Fatal(err)
		}
		opens := backend.opens.Load()
		for _, text := range []string{derived + source, derived} {
			if got := problems(text); !strings.Contains(got, "sum is out of date: it derives from key") || backend.opens.Load() != opens {
				t.Errorf("%s: got %q", text, got)
			}
		}
	}
}

func TestASubvariableMayHoldDotsAndComeFromJSON(t *testing.T) {
	o := session.Options{Reveal: session.RevealAll, Dir: project(t, contents{
		"secrets/a": `{"tls.crt": "c", "tls": "t", "db": {"a.b": "\/\ud83d\ude00", "port": 5432, "v": 1.10}}`,
	})}
	expect(t, o, "?{file:a@tls.crt} ?{file:a@tls} ?{file:a@db.a.b} ?{file:a@db.port} ?{file:a@db.v}", "c t /😀 5432 1.10")
}

func BenchmarkMissingEnvRefs(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		var tags []value.Value
		var text strings.Builder
		for i := range n {
			tag := fmt.Sprintf("?{env:name%d}", i)
			tags = append(tags, value.NewString(tag).WithPos(diag.Pos{File: "a.yml", Line: i + 1}))
			text.WriteString(tag)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				s := newSession(session.Options{Reveal: session.RevealEnv, Dir: b.TempDir()})
				s.LocateIn(value.NewList(tags...))
				if _, err := replace(b.Context(), s, text.String()); len(diag.All(err)) != n {
					b.Fatal(err)
				}
			}
		})
	}
}

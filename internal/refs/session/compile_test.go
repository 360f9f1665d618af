package session_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestHashingAndEmbeddingOpenNothing(t *testing.T) {
	backend := &safe{}
	o := session.Options{Registry: backend.registry(), Dir: project(t, contents{
		"refs/database": "data: some-db-name\nkey: ~/k~~~\n",
	})}
	expect(t, o, "?<safe:database@a.b> ?{safe:database:m:p:k||nonsense} ?{env:database}", "?{safe:database@a.b:e1220f11} ?{safe:database:e1220f11} ?{env:database:e1220f11}")
	expect(t, o, "?<box:pin@a> ?<file:absent> ?<env:absent>", "?{box:pin@a} ?{file:absent} ?{env:absent}")
	o.Form = session.Embedded
	embedded := "?{safe:" + encoded(`{"data": "some-db-name", "encoding": "original", "key": "~/k~~~", "type": "safe"}`) + ":embedded}"
	expect(t, o, "?{safe:database}", embedded)
	expect(t, o, embedded, embedded)
	expect(t, o, "?{base64:database}", "?{base64:"+encoded(`{"data": "some-db-name", "encoding": "original", "type": "base64"}`)+":embedded}")
	if n := backend.opens.Load(); n != 0 {
		t.Errorf("%d calls", n)
	}
	expect(t, session.Options{Registry: o.Registry, Dir: t.TempDir(), Reveal: session.RevealAll}, embedded, "some-db-name from a tag")
}

func TestSubvariables(t *testing.T) {
	const document = "a: {port: 0022, on: yes, none: ~, list: [HUNTER2], text: HUNTER2}"
	o := session.Options{Reveal: session.RevealAll, Dir: project(t, contents{
		"refs/doc":     "data: '" + document + "'",
		"refs/doc64":   "encoding: base64\ndata: " + encoded(document),
		"refs/twice":   "encoding: base64\ndata: " + encoded(encoded(document)),
		"refs/broken":  "data: 'a: *HUNTER2'",
		"secrets/file": document,
	})}
	expect(t, o, "?{plain:doc@a.port},?{plain:doc@a.on},?{plain:doc@a.none},?{file:file@a.port},?{env:doc@a.on}", "0022,yes,,0022,yes")
	expect(t, o, "?{plain:doc64@a.port} ?{base64:twice@a.on}", "MDAyMg== eWVz")
	expectError(t, o, "?{plain:doc@a.list}", "holds a list")
	expectError(t, o, "?{plain:doc@a}", "holds a mapping")
	expectError(t, o, "?{plain:doc@a.list.0}", "not a YAML mapping")
	expectError(t, o, "?{plain:doc@a.prot}", `no key "prot"`)
	expectError(t, o, "?{plain:broken@a}", "not valid YAML")
}

func TestBadTagsAreNamedWithoutTheirSecrets(t *testing.T) {
	o := session.Options{Reveal: session.RevealAll, RefsPath: "my refs", Registry: (&safe{}).registry(), Dir: project(t, contents{
		"my refs/db/password": "data: HUNTER2!",
		"my refs/damaged":     "data: 'HUNTER2",
		"outside":             "data: HUNTER2",
	})}
	for text, wants := range map[string][]string{
		"?{base46:a}":                          {`unknown ref type "base46"`, `did you mean "base64"?`},
		"?{plain:a:b:c}":                       {"has 4"},
		"?{plain:a:b:c:d:e}":                   {"has 6"},
		"?{plain:a@b||basicauth:u:HUNTER2}":    {"?{plain:a@b}", "both"},
		"?{plain:a@}":                          {"what follows @"},
		"?{plain:db/password:00000000}":        {"00000000", "my refs/db/password"},
		"?{base64:db/password}":                {"not base64"},
		"?{plain:damaged}":                     {"my refs/damaged:"},
		"?{plain:db/pasword} ?{plain:db}":      {`did you mean "db/password"?`, "purser refs --write plain:db/pasword -f FILE --refs-path 'my refs'", "no file my refs/db\n"},
		"?{plain:../outside}":                  {`"../outside" leaves`},
		"?{plain:/outside}":                    {`"/outside" leaves`},
		"?{box:../outside}":                    {`"../outside" leaves`},
		"?{plain:a||reveal:../outside}":        {`"../outside" leaves`},
		"?{base64:eyJkYXRhHUNTER2:embedded}":   {"damaged"},
		"?{base64:eyJkYXRhHUNTER2:embedde}":    {"must end in :embedded"},
		"?{file:a||random}":                    {"missing mount"},
		"?{file:a:0a0a0a0a}":                   {"no hash"},
		"?{file:a}":                            {"no file secrets/a, nor a folder secrets"},
		"?{box:a}":                             {"box backend does not have it"},
		"?{safe:refused||basicauth:u:HUNTER2}": {"cannot generate ?{safe:refused}: will not store [redacted]"},
	} {
		expectError(t, o, text, wants...)
	}
}

func TestReadsDoNotFollowLinksOut(t *testing.T) {
	dir := project(t, contents{"outside": "data: HUNTER2", "refs/keep": "", "secrets/..data/token": "t-1"})
	for link, target := range map[string]string{"refs/a": "../outside", "secrets/a": "../outside", "secrets/token": "..data/token"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	o := session.Options{Dir: dir, Reveal: session.RevealAll}
	expectError(t, o, "?{plain:a}", `"a" leaves the folder refs`)
	expectError(t, o, "?{file:a}", `"a" leaves the folder secrets`)
	expect(t, o, "?{file:token}", "t-1")
}

func TestAnErrorPointsAtTheParameter(t *testing.T) {
	at := func(text string, line int) value.Value {
		return value.NewString(text).WithPos(diag.Pos{File: "a.yml", Line: line})
	}
	s := newSession(session.Options{Dir: t.TempDir()})
	s.LocateIn(value.NewMap(value.Field("list", value.NewList(at("x ?{plain:a}", 3), at("?{plain:b} ?{plain:c||basicauth:u:p}", 4)))))
	_, err := replace(t.Context(), s, "?{plain:a} ?{plain:b} ?{plain:a}")
	all := diag.All(err)
	if len(all) != 2 || all[0].Pos.Line != 3 || all[0].Private || all[1].Pos.Line != 4 || !all[1].Private || !errors.Is(err, refs.ErrNotFound) {
		t.Errorf("got %s", shown(all...))
	}
	if err := s.Settle(t.Context()); err != nil {
		t.Errorf("not forgotten: %v", err)
	}
}

func TestEachRefIsOpenedOnce(t *testing.T) {
	for _, failure := range []error{nil, errors.New("sealed shut")} {
		backend := &safe{onOpen: func() error { return failure }}
		backend.kept.Store("pin", []byte("4711"))
		store := session.NewStore(session.Options{Reveal: session.RevealAll, Registry: backend.registry(), Dir: project(t, contents{"refs/a": "data: 'k: v'"})})
		var targets sync.WaitGroup
		for range 8 {
			targets.Go(func() {
				got, err := compile(t.Context(), store, "?{box:pin} ?{safe:a} ?<safe:a@k>")
				if !errors.Is(err, failure) || err == nil && got != "4711 k: v v" {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		targets.Wait()
		if n := backend.opens.Load(); n != 2 {
			t.Errorf("%d calls for two refs", n)
		}
	}
}

func manyRefs(t testing.TB, n int) (dir, text string) {
	content := contents{}
	for i := range n {
		content[fmt.Sprint("refs/r", i)] = fmt.Sprint("data: v", i)
		text += fmt.Sprintf("?{safe:r%d}", i)
	}
	return project(t, content), text
}

func TestRefsAreOpenedConcurrentlyWithinABound(t *testing.T) {
	const bound = 16
	var running, arrived atomic.Int32
	full := make(chan struct{})
	backend := &safe{onOpen: func() error {
		defer running.Add(-1)
		if running.Add(1) > bound {
			return errors.New("too many at once")
		}
		if arrived.Add(1) == bound {
			close(full)
		}
		select {
		case <-full:
			return nil
		case <-time.After(30 * time.Second):
			return errors.New("too few at once")
		}
	}}
	dir, text := manyRefs(t, 3*bound)
	if got, err := replace(t.Context(), newSession(session.Options{Dir: dir, Reveal: session.RevealAll, Registry: backend.registry()}), text); err != nil || !strings.HasPrefix(got, "v0v1v2") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReplacementSaysWhatIsRevealedAndSecret(t *testing.T) {
	dir := project(t, contents{"refs/a": "data: b3Blbg=="})
	const text = "?{plain:a} ?{env:a} ?{base64:a} ?{base64:a}"
	for _, c := range []struct {
		options           session.Options
		revealed, secrets int
	}{{session.Options{}, 0, 0}, {session.Options{Reveal: session.RevealEnv}, 1, 0}, {session.Options{Reveal: session.RevealAll}, 4, 2}} {
		c.options.Dir = dir
		s := newSession(c.options)
		revealed, secrets := 0, 0
		for _, tag := range s.Tags(text) {
			r, err := s.Compile(t.Context(), tag)
			if err != nil {
				t.Fatal(err)
			}
			if r.Revealed {
				revealed++
			}
			if r.Secret {
				secrets++
			}
		}
		if revealed != c.revealed || secrets != c.secrets || s.Usage().Generated {
			t.Errorf("%+v reveals %d, of which %d are secret", c.options, revealed, secrets)
		}
	}
}

func TestRedact(t *testing.T) {
	const secret = "first \"é\" <line>\nsecond-line\n"
	store := session.NewStore(session.Options{Reveal: session.RevealAll, Dir: project(t, contents{
		"secrets/a": secret, "secrets/short": "abc", "secrets/left": "overlap-1", "secrets/right": "lap-1-end",
		"refs/b": "encoding: base64\ndata: " + encoded(encoded("inner-text")),
	})})
	if _, err := compile(t.Context(), store, "?{file:a}?{file:short}?{file:left}?{file:right}?{base64:b}"); err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{secret, encoded(secret), "second-line", `first \"\u00e9\" <line>\nsecond-line\n`, `first \"é\" \u003cline\u003e`, "overlap-1-end", "inner-text"} {
		if got := store.Redact("abcd abc (" + form + ")"); got != "abcd [redacted] ([redacted])" {
			t.Errorf("%q becomes %q", form, got)
		}
	}
}

func TestRegistryRefusesBadRegistrations(t *testing.T) {
	r := reftypes.New()
	for _, err := range []error{r.Register("plain", &safe{}), r.RegisterKeeper("file", &safe{}), r.Register("a-b", &safe{}), r.Register("", &safe{}), r.Register("x", nil)} {
		if err == nil {
			t.Error("accepted")
		}
	}
}

func BenchmarkCompileHashedTag(b *testing.B) {
	s := newSession(session.Options{Dir: project(b, contents{"refs/a/password": "data: b3Blbg=="})})
	for b.Loop() {
		if _, err := s.Compile(b.Context(), s.Tags("?{base64:a/password||random:str}")[0]); err != nil {
			b.Fatal(err)
		}
	}
}

// One at a time would take 4 s.
func BenchmarkReveal200SlowRefs(b *testing.B) {
	dir, text := manyRefs(b, 200)
	backend := &safe{onOpen: func() error { time.Sleep(20 * time.Millisecond); return nil }}
	for b.Loop() {
		if _, err := replace(b.Context(), newSession(session.Options{Dir: dir, Reveal: session.RevealAll, Registry: backend.registry()}), text); err != nil {
			b.Fatal(err)
		}
	}
}

package session_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

func TestARefIsGeneratedOnceAcrossTargetsAndRuns(t *testing.T) {
	backend, dir := &safe{}, t.TempDir()
	results := make([]string, 12)
	var targets sync.WaitGroup
	for run := range 4 {
		tree, store := files.NewTree(dir), session.NewStore(session.Options{Dir: dir, Reveal: session.RevealAll, Registry: backend.registry()})
		for target := range 3 {
			targets.Go(func() {
				var err error
				results[3*run+target], err = replace(t.Context(), store.NewSession(value.Value{}, tree.NewReader("")),
					"?{safe:a/key||ed25519} ?{safe:a/public||reveal:a/key|publickey} ?{box:pin||random}")
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
	targets.Wait()
	if len(slices.Compact(results)) != 1 || !strings.Contains(results[0], "PUBLIC KEY") || backend.seals.Load() != 3 {
		t.Errorf("%d refs were stored, and the targets got %q", backend.seals.Load(), results)
	}
	if entries, _ := os.ReadDir(filepath.Join(dir, "refs/a")); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestARecordOfAGeneratedRefDoesNotSayMissing(t *testing.T) {
	dir := t.TempDir()
	reader := files.NewTree(dir).NewReader("")
	s := session.NewStore(session.Options{Dir: dir}).NewSession(value.Value{}, reader)
	if _, err := replace(t.Context(), s, "?{plain:a||random}"); err != nil || !s.Usage().Generated || s.Retry() {
		t.Fatalf("got %v, %+v", err, s.Usage())
	}
	if reader.Reads()[files.Read{Op: files.OpContent, Path: filepath.Join(dir, "refs/a")}] == (files.Digest{}) {
		t.Error("deleting the ref would go unnoticed")
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	tags := []string{"?{plain:c}", "?{plain:c||reveal:b}", "?{plain:b||reveal:a}", "?{plain:a||basicauth:a:b}"}
	for range tags {
		tags = append(tags[1:], tags[0])
		expect(t, session.Options{Dir: t.TempDir()}, strings.Join(tags, " "), "YTpi YTpi YTpi YTpi")
	}
	expect(t, session.Options{Dir: t.TempDir(), Reveal: session.RevealEnv}, "?{env:a} ?{env:a||basicauth:a:b}", "YTpi YTpi")
	expect(t, session.Options{Dir: t.TempDir()}, "?{env:fallback} ?{env:fallback||basicauth:ann:pear}", "?{env:fallback:d7920372} ?{env:fallback:d7920372}")
	expect(t, session.Options{Dir: t.TempDir(), Reveal: session.RevealAll, Registry: (&safe{}).registry()}, "?{box:b} ?{box:b||reveal:a} ?{box:a||basicauth:a:b}", "YTpi YTpi YTpi")
}

func TestRetryAfterAnotherTargetGenerates(t *testing.T) {
	store := session.NewStore(session.Options{Dir: t.TempDir()})
	s := store.NewSession(value.Value{}, nil)
	if _, err := replace(t.Context(), s, "?{plain:b||reveal:a}"); err == nil || s.Retry() {
		t.Fatalf("got %v", err)
	}
	if _, err := compile(t.Context(), store, "?{plain:a||random}"); err != nil || !s.Retry() {
		t.Errorf("got %v", err)
	}
}

func TestRevealFunction(t *testing.T) {
	o := session.Options{Dir: project(t, contents{"refs/closed": "data: b3Blbg==\ntype: base64", "refs/odd": "data: x\ntype: rot13", "refs/doc": "data: 'k: v'"})}
	expect(t, o, "?{plain:copy||reveal:closed} ?{plain:part||reveal:doc@k}", "open v")
	expectError(t, o, "?{plain:a||reveal:odd}", "refs/odd has a type that is not known")
	expectError(t, o, "?{plain:a||reveal:closd}", "cannot generate ?{plain:a}: reveal:closd", `did you mean "closed"?`)
	expectError(t, o, "?{plain:a||reveal:b} ?{plain:b||reveal:c} ?{plain:c||reveal:b}", "cycle: b -> c -> b")
	expectError(t, o, "?{plain:a||reveal:a}", "cycle: a -> a")
	expectError(t, o, "?{plain:a||reveal:late|publickey} ?{plain:late||random}", "cannot generate ?{plain:a}: the input of publickey")
}

func TestABackendGetsTheTargetsSettingsAndTheTagsFields(t *testing.T) {
	backend := &safe{}
	secrets := value.NewMap(value.Field("safe", value.NewMap(value.Field("key", value.NewString("k")))))
	s := session.NewStore(session.Options{Dir: t.TempDir(), Registry: backend.registry()}).NewSession(secrets, nil)
	if _, err := replace(t.Context(), s, "?{safe:db:m::pw||randomstr:3|base64}"); err != nil {
		t.Fatal(err)
	}
	d := backend.lastDraft.Load()
	if d.Path != "db" || len(d.Value) != 4 || !d.Base64 || !d.Generated || d.Settings.Get("key").Text() != "k" || !slices.Equal(d.Location, []string{"m", "", "pw"}) {
		t.Errorf("got %+v", d)
	}
	if notes := shown(s.Usage().Notes...); !strings.Contains(notes, "randomstr is deprecated") {
		t.Errorf("notes: %s", notes)
	}
}

func TestModesThatStoreNothing(t *testing.T) {
	const text = "?{safe:b} ?{safe:b||reveal:a} ?{plain:a||rsa} ?{box:c||random}"
	const bare = "?{safe:b} ?{safe:b} ?{plain:a} ?{box:c}"
	backend, dir := &safe{}, t.TempDir()
	expect(t, session.Options{Dir: dir, Registry: backend.registry(), Mode: session.Survey, Reveal: session.RevealAll}, text, bare)
	if n := backend.opens.Load(); n != 0 {
		t.Errorf("a survey made %d calls", n)
	}
	expectError(t, session.Options{Dir: dir, Mode: session.NoGenerate}, "?{plain:a||random}", "no file refs/a")
	expectError(t, session.Options{Dir: dir, Mode: session.ReadOnly}, "?{plain:a||dice}", "dice")
	expectError(t, session.Options{Dir: dir, Mode: session.ReadOnly}, "?{plain:a||reveal:b}", "no file refs/b")

	store := session.NewStore(session.Options{Dir: dir, Registry: backend.registry(), Mode: session.ReadOnly})
	if got, err := compile(t.Context(), store, text); err != nil || got != bare {
		t.Errorf("got %q, %v", got, err)
	}
	s := store.NewSession(value.Value{}, nil)
	if _, err := replace(t.Context(), s, text); err != nil || !slices.Equal(s.Usage().WouldGenerate, []string{"box:c", "plain:a", "safe:b"}) {
		t.Errorf("got %+v, %v", s.Usage(), err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 || backend.seals.Load() > 0 {
		t.Errorf("stored %v", entries)
	}
}

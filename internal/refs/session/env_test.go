package session_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func TestEnvLookupOrder(t *testing.T) {
	names := []string{"KAPITAN_VAR_db-host.a", "KAPITAN_VAR_DB-HOST.A", "KAPITAN_VAR_db_host_a", "KAPITAN_VAR_DB_HOST_A"}
	variables := map[string]string{}
	for _, name := range names {
		variables[name] = name
	}
	o := session.Options{Reveal: session.RevealEnv, LookupEnv: environment(variables), EnvFiles: []string{"base.env", "prod.env"}, Dir: project(t, contents{
		"base.env":            "KAPITAN_VAR_DB_HOST_A=upper\nKAPITAN_VAR_db_host_a=base",
		"prod.env":            "KAPITAN_VAR_DB_HOST_A=prod",
		"refs/team/db-host.a": "data: stored",
		".env/bin/python":     "",
	})}
	const tag = "?{env:team/db-host.a}"
	for _, name := range names {
		expect(t, o, tag, name)
		delete(variables, name)
	}
	expect(t, o, tag, "prod")
	o.EnvFiles = o.EnvFiles[:1]
	expect(t, o, tag, "base")
	o.EnvFiles = nil
	expect(t, o, tag, "stored")
	o.EnvFiles = []string{".env"}
	expectError(t, o, tag, "cannot read the env file .env")
}

func TestEnvRefNeedsTheVariableOrTheFile(t *testing.T) {
	o := session.Options{Reveal: session.RevealEnv, Dir: project(t, contents{"refs/prod/other": ""}), LookupEnv: environment(map[string]string{"KAPITAN_VAR_prod": "set"})}
	expect(t, o, "?{env:prod} ?{env:a/prod:0a0a0a0a}", "set set")
	expectError(t, o, "?{env:db-host} ?{env:zone}", "KAPITAN_VAR_db_host is not set", "refs/db-host", "purser refs --write env:zone")
}

func TestStrictEnv(t *testing.T) {
	o := session.Options{Reveal: session.RevealEnv, LookupEnv: environment(map[string]string{"KAPITAN_VAR_EMPTY": "", "KAPITAN_VAR_b": ""}), Dir: project(t, contents{
		"refs/stored": "data: x", ".env": "KAPITAN_VAR_b=file\nKAPITAN_VAR_c=${HUNTER2}\nOTHER=${X}",
	})}
	s := newSession(o)
	got, err := replace(t.Context(), s, "?{env:stored},?<env:stored>,?{env:empty}")
	usage := s.Usage()
	notes := shown(usage.Notes...)
	if err != nil || got != "x,x," || len(usage.Notes) != 3 || !usage.Notes[0].Private || !slices.Equal(usage.EnvPaths, []string{"empty", "stored"}) {
		t.Errorf("got %q, %v, %+v", got, err, usage)
	}
	for _, want := range []string{".env:2: ${", "?{env:stored} uses its stored default", "?{env:empty} is empty"} {
		if !strings.Contains(notes, want) || strings.Contains(notes, "HUNTER2") {
			t.Errorf("notes lack %q:\n%s", want, notes)
		}
	}
	o.StrictEnv = true
	expect(t, o, "?{env:b}", "file")
	expectError(t, o, "?{env:stored} ?{env:empty}", "--strict-env ignores the default in refs/stored", "KAPITAN_VAR_EMPTY is empty")
	if _, err := compile(t.Context(), session.NewStore(o), "?{env:stored}"); err == nil {
		t.Error("a retry accepted the default")
	}
}

func TestEnvFilesAreOnlyReadToRevealAnEnvRef(t *testing.T) {
	o := session.Options{Dir: project(t, contents{".env": "A=1\nHUNTER2", "refs/a": "data: x"})}
	expect(t, o, "?{plain:a}?{env:b}", "x?{env:b}")
	o.Reveal = session.RevealEnv
	expect(t, o, "?{plain:a}", "x")
	_, err := replace(t.Context(), newSession(o), "?{env:a}")
	if d := diag.All(err); len(d) != 1 || d[0].Error() != ".env:2: expected NAME=VALUE" || !d[0].Private {
		t.Errorf("got %v", err)
	}
}

func TestEnvDigestTellsStatesApart(t *testing.T) {
	seen := map[[32]byte]bool{}
	for _, variables := range []map[string]string{nil, {"KAPITAN_VAR_a_b": ""}, {"KAPITAN_VAR_a_b": "1"}, {"KAPITAN_VAR_A_B": "1"}, {"KAPITAN_VAR_other": "1"}} {
		seen[session.NewStore(session.Options{LookupEnv: environment(variables)}).EnvDigest("team/a-b")] = true
	}
	if len(seen) != 4 {
		t.Errorf("%d digests, want 4", len(seen))
	}
}

func TestEverySessionRecordsItsReads(t *testing.T) {
	dir := project(t, contents{"refs/a": "data: x"})
	for _, mode := range []session.Mode{session.Generate, session.Survey} {
		variables := map[string]string{"KAPITAN_VAR_b": "1"}
		if mode == session.Survey {
			variables = nil
		}
		tree, store := files.NewTree(dir), session.NewStore(session.Options{Dir: dir, Reveal: session.RevealEnv, Mode: mode, LookupEnv: environment(variables)})
		for range 2 {
			reader := tree.NewReader("")
			if _, err := replace(t.Context(), store.NewSession(value.Value{}, reader), "?{base64:a} ?{env:b}"); err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"refs/a", "refs/b", ".env"} {
				if _, ok := reader.Reads()[files.Read{Op: files.OpContent, Path: filepath.Join(dir, name)}]; !ok {
					t.Errorf("%s was not recorded", name)
				}
			}
		}
	}
}

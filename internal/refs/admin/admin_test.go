package admin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// keyed stands for every remote type. Its data is the key, a slash and the value.
type keyed struct{ last refs.Draft }

func keyIn(settings value.Value) string {
	return settings.Get("key").Text() + settings.Get("crypto_key").Text()
}

func (k *keyed) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	k.last = draft
	key := keyIn(draft.Settings)
	if key == "revoked" {
		return refs.Record{}, errors.New("the key is revoked")
	}
	return refs.Record{Data: key + "/" + string(draft.Value), Base64: draft.Base64, Fields: value.NewMap(value.Field("key", value.NewString(key)))}, nil
}

func (*keyed) Open(_ context.Context, record refs.Record) ([]byte, error) {
	secret, ok := strings.CutPrefix(record.Data, keyIn(record.Fields)+"/")
	if !ok {
		return nil, errors.New("wrong key")
	}
	return []byte(secret), nil
}

func (*keyed) Mismatch(_ context.Context, record refs.Record, settings value.Value) (string, error) {
	if keyIn(record.Fields) == keyIn(settings) {
		return "", nil
	}
	return "its key is " + keyIn(record.Fields), nil
}

const prodTarget = `parameters: {kapitan: {secrets: {
  gpg: {recipients: [{name: ops}]}, gkms: {key: new}, azkms: {key: new},
  vaultkv: {auth: approle}, vaulttransit: {auth: approle, crypto_key: new}}}}`

func newAdmin(t *testing.T, files map[string]string) (Admin, *keyed) {
	t.Helper()
	dir, backend, registry := t.TempDir(), &keyed{}, refs.NewRegistry()
	files["inventory/targets/prod.yml"] = prodTarget
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for _, typ := range []string{"gpg", "age", "awskms", "gkms", "azkms", "vaultkv", "vaulttransit"} {
		if err := registry.Register(typ, backend); err != nil {
			t.Fatal(err)
		}
	}
	noVariables := func(string) (string, bool) { return "", false }
	return Admin{
		Refs:   session.Options{Dir: dir, Registry: registry, LookupEnv: noVariables},
		Report: func(...*diag.Diagnostic) {},
		Inventory: func() (*inventory.Inventory, error) {
			return inventory.Open(inventory.Options{Dir: dir, Path: "inventory", Types: wiring.Settings(wiring.Registry(dir, noVariables))})
		},
	}, backend
}

func (a Admin) expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(a.folder().Abs(path)); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestFlagsAndTheTargetMakeTheSettings(t *testing.T) {
	admin, backend := newAdmin(t, map[string]string{})
	flags := Keys{Target: "prod", Recipients: []string{"ann"}, Key: "flag", VaultAuth: "token", VaultPath: "p", VaultKey: "k"}
	withoutTarget := flags
	withoutTarget.Target = ""
	for _, c := range []struct {
		typ         string
		keys        Keys
		field, want string
	}{
		{"gpg", flags, "recipients", "[{'name': 'ops'}]"},
		{"gpg", withoutTarget, "recipients", "[{'name': 'ann'}]"},
		{"age", flags, "recipients", "['ann']"},
		{"gkms", flags, "key", "flag"},
		{"gkms", Keys{Target: "prod"}, "key", "new"},
		{"vaulttransit", flags, "auth", "token"},
		{"vaulttransit", flags, "key", "None"},
		{"vaultkv", Keys{Target: "prod"}, "auth", "approle"},
		{"vaultkv", flags, "auth", "token"},
	} {
		err := admin.Write(t.Context(), c.typ+":a", Secret{Input: Input{"-", strings.NewReader("v")}, Base64: true}, c.keys)
		if got := pyfmt.Str(backend.last.Settings.Get(c.field)); err != nil || got != c.want {
			t.Errorf("%s with %+v: %s is %s, %v; want %s", c.typ, c.keys, c.field, got, err, c.want)
		}
	}
	if d := backend.last; strings.Join(d.Location, ":") != ":p:k" || string(d.Value) != "dg==" || !d.Base64 || d.Generated {
		t.Errorf("got %+v", d)
	}
}

func TestUpdateKeepsTheValueAndItsEncoding(t *testing.T) {
	const old = "{data: old/dg==, encoding: base64, key: old, type: gkms}"
	admin, _ := newAdmin(t, map[string]string{"refs/token": old})
	for token, want := range map[string]string{"gkms:token": "revoked", "gkms:tokn": "no file refs/tokn", "base64:token": "is for gpg", "gkms:../token": "leaves"} {
		if err := admin.Update(t.Context(), token, Keys{Key: "revoked"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", token, err, want)
		}
	}
	admin.expectFile(t, "token", old)
	if err := admin.Update(t.Context(), "gkms:token", Keys{Target: "prod"}); err != nil {
		t.Fatal(err)
	}
	admin.expectFile(t, "token", "data: new/dg==\nencoding: base64\nkey: new\ntype: gkms\n")
}

func TestValidateAndUpdateTargets(t *testing.T) {
	untouched := map[string]string{
		"prod/agrees":      "{data: new/v, key: new, type: gkms}",
		"prod/no-settings": "{data: old/v, key: old, type: awskms}",
		"prod/plain":       "{data: v, type: plain}",
		"shared/a":         "{data: old/v, key: old, type: gkms}",
		"prod/0-lost":      "{data: other/v, key: old, type: gkms}",
	}
	files := map[string]string{"inventory/targets/broken.yml": "classes: [absent]"}
	for path, text := range untouched {
		files["refs/"+path] = text
	}
	stale := []string{"gkms", "azkms", "vaulttransit"}
	for _, typ := range stale {
		files["refs/prod/deep/"+typ] = "{data: old/v, key: old, type: " + typ + "}"
	}
	admin, _ := newAdmin(t, files)
	if found := diag.All(admin.CheckTargets(t.Context(), false)); len(found) != 4 {
		t.Errorf("validating finds %v", found)
	}
	admin.expectFile(t, "prod/deep/gkms", files["refs/prod/deep/gkms"])

	if failed := diag.All(admin.CheckTargets(t.Context(), true)); len(failed) != 1 || failed[0].Message != "cannot update gkms:prod/0-lost: wrong key" {
		t.Errorf("updating gives %v", failed)
	}
	for _, typ := range stale {
		admin.expectFile(t, "prod/deep/"+typ, "data: new/v\nencoding: original\nkey: new\ntype: "+typ+"\n")
	}
	for path, text := range untouched {
		admin.expectFile(t, path, text)
	}
}

func TestATargetWithRefsNeedsSecretsAndAnUntypedFileIsGPGs(t *testing.T) {
	admin, _ := newAdmin(t, map[string]string{
		"inventory/targets/dev.yml": "parameters: {}", "refs/dev/a": "{data: v, type: plain}", "refs/prod/old": "{data: old/v, key: old}",
	})
	err := admin.CheckTargets(t.Context(), false)
	for _, want := range []string{"dev has refs in refs/dev but no parameters.kapitan.secrets", "gpg:prod/old does not match"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

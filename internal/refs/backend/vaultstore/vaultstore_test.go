package vaultstore_test

import (
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/vault"
	"github.com/purser-dev/purser/internal/refs/backend/vaultstore"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func newStore(vars bt.Vars) vaultstore.Store {
	kv, _ := vault.New(vars.Env())
	return vaultstore.New(kv)
}

func TestBothVersionsAndNestedMounts(t *testing.T) {
	vars := servers.Vault(t)
	const versioned = `{"data": ` + bt.Document + `}`
	for _, step := range [][2]string{
		{"sys/mounts/apps/eu", `{"type": "kv"}`}, {"apps/eu/db", bt.Document}, {"old/a/db", bt.Document}, {"secret/data/a/db", versioned},
	} {
		if err := vars.CallVault("PUT", step[0], step[1], nil); err != nil {
			t.Fatal(err)
		}
	}
	store := newStore(vars)
	for _, path := range []string{"apps/eu/db", "old/a/db", "secret/a/db"} {
		bt.WantGet(t, store, path, bt.Document)
		bt.WantMissing(t, store, path+"2", "has no secret "+path+"2")
	}
	bt.WantGet(t, newStore(vars.With("VAULT_TOKEN", "", "VAULT_AUTH_METHOD", "approle")), "secret/a/db", bt.Document)
}

func TestFailuresAreToldApart(t *testing.T) {
	vars := servers.Vault(t)
	bt.WantGetError(t, newStore(vars.With("VAULT_TOKEN", bt.Marker)), "secret/a", "refused to accept your login")
	bt.WantGetError(t, newStore(vars.With("VAULT_AUTH_METHOD", "approle")), "team/a", "refused to read team/a", "policies")
	bt.WantGetError(t, newStore(vars.With("VAULT_ADDR", "http://"+bt.Down(t))), "secret/a", "cannot reach Vault")
	for _, path := range []string{"transit/keys/first", "secret", "cubbyhole/a"} {
		bt.WantGetError(t, newStore(vars), path, "not a secret in a key-value engine")
	}
	bt.WantGetError(t, newStore(vars), "auth/token/lookup-self", "not a path in a Vault secret engine")
}

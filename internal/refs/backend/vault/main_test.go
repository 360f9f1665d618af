package vault_test

import (
	"encoding/base64"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/vault"
	"github.com/purser-dev/purser/pkg/refs"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func newKV(vars bt.Vars) *vault.KV {
	kv, _ := vault.New(vars.Env())
	return kv
}

func newTransit(vars bt.Vars) *vault.Transit {
	_, transit := vault.New(vars.Env())
	return transit
}

func keyDraft(t testing.TB, settings, key string) refs.Draft {
	draft := bt.Draft(t, settings)
	draft.Location = []string{"", "", key}
	return draft
}

// pointer returns the record of a vaultkv ref.
func pointer(pathAndKey, params string) refs.Record {
	return refs.Record{Data: base64.StdEncoding.EncodeToString([]byte(pathAndKey)), Fields: bt.YAML("vault_params: " + params)}
}

func put(t *testing.T, vars bt.Vars, path, body string) {
	t.Helper()
	if err := vars.CallVault("PUT", path, body, nil); err != nil {
		t.Fatal(err)
	}
}

// stored returns a server in which the secret "shared" has the marker under "key".
func stored(t *testing.T) bt.Vars {
	t.Helper()
	vars := servers.Vault(t)
	put(t, vars, "secret/data/shared", `{"data": {"key": "`+bt.Marker+`"}}`)
	return vars
}

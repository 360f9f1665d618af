package vault_test

import (
	"encoding/base64"
	"net/http"
	"slices"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func TestVaultItselfDecryptsWhatWasSealed(t *testing.T) {
	vars := servers.Vault(t)
	record := bt.Seal(t, newTransit(vars), bt.Draft(t, "{auth: token, crypto_key: first}"))
	ciphertext, _ := base64.StdEncoding.DecodeString(record.Data)
	var reply struct{ Data struct{ Plaintext []byte } }
	err := vars.CallVault("POST", "transit/decrypt/first", `{"ciphertext": "`+string(ciphertext)+`"}`, &reply)
	if string(reply.Data.Plaintext) != bt.Marker {
		t.Errorf("got %q, %v", reply.Data.Plaintext, err)
	}
}

func TestAlwaysLatestRewrapsFirst(t *testing.T) {
	vars := servers.Vault(t)
	var paths []string
	transit := newTransit(vars.Intercept(t, func(_ http.ResponseWriter, r *http.Request) bool {
		paths = append(paths, r.URL.Path)
		return false
	}))
	record := bt.Seal(t, transit, bt.Draft(t, "{auth: token, crypto_key: second, always_latest: 'True'}"))
	put(t, vars, "transit/keys/second/rotate", "{}")
	bt.WantOpen(t, transit, record, bt.Marker)
	if want := []string{"/v1/transit/encrypt/second", "/v1/transit/rewrap/second", "/v1/transit/decrypt/second"}; !slices.Equal(paths, want) {
		t.Errorf("called %q", paths)
	}
}

func TestMismatchComparesCryptoKey(t *testing.T) {
	transit, record := newTransit(bt.Vars{}), pointer("", "{crypto_key: first, key: x}")
	bt.WantMismatch(t, transit, record, "{crypto_key: first, key: y}", "")
	bt.WantMismatch(t, transit, record, "{crypto_key: second}", "key mismatch: it has first, and the target has second")
	_, err := transit.Mismatch(t.Context(), record, bt.YAML("{key: first}"))
	bt.WantError(t, err, "crypto_key")
}

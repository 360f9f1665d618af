package vault_test

import (
	"bytes"
	"encoding/base64"
	"errors"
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

func TestRewrapFollowsARotationAndCreatesNoKey(t *testing.T) {
	vars := servers.Vault(t)
	const settings = "{auth: token, crypto_key: rotated}"
	transit := newTransit(vars)
	old := bt.Seal(t, transit, bt.Draft(t, settings))
	put(t, vars, "transit/keys/rotated/rotate", "{}")
	record, err := transit.Rewrap(t.Context(), old, bt.YAML(settings))
	if err != nil {
		t.Fatal(err)
	}
	put(t, vars, "transit/keys/rotated/config", `{"min_decryption_version": 2}`)
	bt.WantOpenError(t, transit, old, "too old")
	bt.WantOpen(t, transit, record, bt.Marker)

	_, err = transit.Rewrap(t.Context(), record, bt.YAML("{auth: token, crypto_key: frist}"))
	bt.WantError(t, err, "has no key transit/keys/frist")
	if _, err = transit.Rewrap(t.Context(), record, bt.YAML("{auth: token, crypto_key: first}")); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("for another key: %v", err)
	}
}

func TestWhatVaultWouldNotDecryptIsRefused(t *testing.T) {
	transit, draft := newTransit(servers.Vault(t)), bt.Draft(t, "{auth: token, crypto_key: first}")
	draft.Value = make([]byte, 786_420)
	bt.WantSealError(t, transit, draft, "1 MiB")
	draft.Value = draft.Value[:786_395] // the longest that fits
	if got, err := transit.Open(t.Context(), bt.Seal(t, transit, draft)); !bytes.Equal(got, draft.Value) {
		t.Error(err)
	}
}

func TestMismatchComparesEverySettingOfTheTarget(t *testing.T) {
	transit := newTransit(bt.Vars{})
	record := pointer("", "{crypto_key: first, key: x, auth: token, addr: 'https://a/', skip_verify: true, cacert: laptop.pem}")
	for settings, want := range map[string]string{
		"crypto_key: first, key: y":                "",
		"crypto_key: first, addr: 'https://a'":     "",
		"crypto_key: second":                       "key mismatch: it has first, and the target has second",
		"crypto_key: first, addr: 'https://b'":     "addr mismatch: it has https://a, and the target has https://b",
		"crypto_key: first, namespace: ci":         "namespace mismatch: it has none, and the target has ci",
		"crypto_key: first, skip_verify: true":     "skip_verify mismatch: it has false, and the target has true",
		"crypto_key: first, auth: jwt, mount: new": "auth mismatch: it has token, and the target has jwt; mount mismatch: it has transit, and the target has new",
	} {
		bt.WantMismatch(t, transit, record, "{"+settings+"}", want)
	}
	bt.WantMismatch(t, newTransit(bt.Vars{"VAULT_ADDR": "https://c"}), record, "crypto_key: first", "addr mismatch: it has https://a, and the target has https://c")
	_, err := transit.Mismatch(t.Context(), record, bt.YAML("{key: first}"))
	bt.WantError(t, err, "crypto_key")
}

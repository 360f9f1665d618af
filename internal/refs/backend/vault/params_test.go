package vault_test

import (
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func TestARefStoresTheInventoryAndNotTheShell(t *testing.T) {
	vars := servers.Vault(t).With("NAMESPACE", "x", "MOUNT", "x", "AUTH", "x", "KEY", "x", "VAULT_SKIP_VERIFY", "true", "VAULT_AUTH_METHOD", "token")
	record := bt.Seal(t, newKV(vars.With("VAULT_CACERT", vars["TLS_CA"])), keyDraft(t, "{auth: userpass, addr: null}", "k"))
	bt.WantFields(t, record.Fields, `{"vault_params": {"addr": null, "client_key": null, "client_cert": null, "cacert": null, "capath": null, `+
		`"namespace": null, "engine": "kv-v2", "auth": "userpass", "crypto_key": null, "always_latest": false, "mount": "secret", "key": null}}`)
}

func TestASkipVerifyInTheInventoryCounts(t *testing.T) {
	vars := servers.Vault(t)
	secure := vars.With("VAULT_ADDR", vars["TLS_ADDR"])
	record := bt.Seal(t, newKV(secure), keyDraft(t, "{auth: token, skip_verify: true}", "k"))
	bt.WantOpen(t, newKV(secure), record, bt.Marker)
	bt.WantSealError(t, newKV(secure.With("VAULT_SKIP_VERIFY", "true")), keyDraft(t, "{auth: token, VAULT_SKIP_VERIFY: 'False'}", "k"), "certificate")
}

func TestAFilesAddressNeedsTheUsersOrTheInventorysWord(t *testing.T) {
	vars := stored(t)
	addr, elsewhere := vars["VAULT_ADDR"], vars.With("VAULT_ADDR", "http://"+bt.Down(t))
	for _, spelling := range []string{"addr", "VAULT_ADDR", "addr: null, VAULT_ADDR"} {
		record := pointer("shared:key", "{auth: token, "+spelling+": '"+addr+"/'}")
		bt.WantOpenError(t, newKV(elsewhere), record, addr, "PURSER_VAULT_ADDRS")
		bt.WantOpen(t, newKV(vars), record, bt.Marker)
		bt.WantOpen(t, newKV(vars.With("VAULT_ADDR", "")), record, bt.Marker) // it is on this machine
		bt.WantOpen(t, newKV(elsewhere.With("PURSER_VAULT_ADDRS", "unix:///a, "+addr)), record, bt.Marker)
		record.Settings = bt.YAML("addr: " + addr)
		bt.WantOpen(t, newKV(elsewhere), record, bt.Marker)
	}
	// There is no token here, so nothing could be sent.
	bt.WantOpenError(t, newKV(bt.Vars{}), pointer("a:b", "{auth: token, addr: 'https://vault.invalid'}"), "may not choose")
	bt.WantOpen(t, newKV(vars), pointer("shared:key", "{auth: token, addr: null, mount: null, engine: null}"), bt.Marker)
}

func TestBadSettings(t *testing.T) {
	for params, want := range map[string]string{
		"{auth: token, muont: a}":                       `did you mean "mount"?`,
		"{auth: token, VAULT_TOKEN: " + bt.Marker + "}": "credentials come from the environment",
		"{auth: token, engine: transit}":                "use kv-v2 or kv",
		"{auth: token, skip_verify: perhaps}":           "skip_verify must be true or false",
		"{auth: token, mount: [a]}":                     "cannot be a list",
		"{auth: token, addr: 'vault:8200'}":             "not a URL",
		"{auth: token}":                                 "set VAULT_ADDR",
		"{auth: aprole}":                                `did you mean "approle"?`,
		"null":                                          "--vault-auth",
		"[]":                                            "must be a mapping",
	} {
		bt.WantSealError(t, newKV(bt.Vars{}), keyDraft(t, params, "k"), want)
	}
}

func TestAKeyInPlaceOfItsPathIsNeitherShownNorEmbedded(t *testing.T) {
	vars := bt.Vars{"VAULT_ADDR": "http://" + bt.Down(t), "VAULT_CLIENT_CERT": "cert.pem", "VAULT_CLIENT_KEY": "-----BEGIN PRIVATE KEY-----\n" + bt.Marker}
	_, err := newKV(vars).Embed(t.Context(), pointer("a:b", "{auth: token}"))
	bt.WantError(t, err, "VAULT_CLIENT_KEY holds a private key")
	vars.With("VAULT_CLIENT_CERT", bt.WriteFile(t, "cert.pem", nil)).Export(t) // for the library
	bt.WantOpenError(t, newKV(vars), pointer("a:b", "{auth: token, client_key: key.pem}"), "holds a private key")
}

func TestEmbeddedSettingsAreCompleteAndInOrder(t *testing.T) {
	transit := newTransit(bt.Vars{"VAULT_NAMESPACE": "ci", "VAULT_CACERT": "ca.pem"})
	record := pointer("", "{crypto_key: 0819, cacert: null, auth: token, VAULT_ADDR: 'https://vault.example'}\nnote: dropped")
	fields, err := transit.Embed(t.Context(), record)
	if err != nil {
		t.Fatal(err)
	}
	bt.WantFields(t, fields, `{"vault_params": {"addr": "https://vault.example", "skip_verify": true, "client_key": null, "client_cert": null, "cacert": null, `+
		`"capath": null, "namespace": "ci", "engine": "transit", "auth": "token", "crypto_key": "0819", "always_latest": false, "mount": "transit", "key": null}}`)
}

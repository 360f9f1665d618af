package vault_test

import (
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/pkg/value"
)

func TestOnlyVaultVariablesAreRecordedAndNoCredential(t *testing.T) {
	vars := servers.Vault(t).With("NAMESPACE", "x", "MOUNT", "x", "AUTH", "x", "KEY", "x")
	vars = vars.With("VAULT_CACERT", vars["TLS_CA"])
	draft := keyDraft(t, "{auth: userpass, addr: null}", "k")
	draft.Settings = draft.Settings.With("skip_verify", value.NewBool(true)) // the inventory's default
	bt.WantFields(t, bt.Seal(t, newKV(vars), draft).Fields, `{"vault_params": {"addr": "`+vars["VAULT_ADDR"]+`", "client_key": null, "client_cert": null, `+
		`"cacert": "`+vars["TLS_CA"]+`", "capath": null, "namespace": null, "engine": "kv-v2", "auth": "userpass", "crypto_key": null, "always_latest": false, "mount": "secret", "key": null}}`)
}

func TestAChosenSkipVerifyIsRecorded(t *testing.T) {
	vars := servers.Vault(t)
	for _, c := range []struct {
		settings, variable string
		want               bool
	}{
		{"{auth: token, skip_verify: true}", "false", true},
		{"{auth: token, VAULT_SKIP_VERIFY: 'False'}", "true", false},
		{"{auth: token}", "1", true},
	} {
		record := bt.Seal(t, newKV(vars.With("VAULT_SKIP_VERIFY", c.variable)), keyDraft(t, c.settings, "k"))
		if got := record.Fields.Get("vault_params").Get("skip_verify"); got.Kind() != value.Bool || got.Bool() != c.want {
			t.Errorf("%+v: recorded the %s %t", c, got.Kind(), got.Bool())
		}
	}
}

func TestTheFileBeatsTheVariableAndNullIsUnset(t *testing.T) {
	vars := stored(t)
	elsewhere := newKV(vars.With("VAULT_ADDR", "http://"+bt.Down(t)))
	for _, spelling := range []string{"addr", "VAULT_ADDR", "addr: null, VAULT_ADDR"} {
		bt.WantOpen(t, elsewhere, pointer("shared:key", "{auth: token, "+spelling+": '"+vars["VAULT_ADDR"]+"/'}"), bt.Marker)
	}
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
		bt.WantOpenError(t, newKV(bt.Vars{}), pointer("a:b", params), want)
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

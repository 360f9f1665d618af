package builtin_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/azkms"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/builtin"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

// A subject is one type of ref, and what the contract needs to know of it.
type subject struct {
	name, typ string
	start     func(t *testing.T) bt.Vars
	settings  string
	location  []string

	file string // the stored file, with $DATA and the variables of start in it
	data string // a pattern for what $DATA is the base64 of

	limit     int  // the largest value; none if zero
	noEmpty   bool // an empty value is refused
	noBinary  bool // a value that is not UTF-8 is refused
	noRefFile bool // the bytes are kept as they are, so nothing is embedded and binary reveals as itself

	service  string                                // the name in its errors
	wrongKey func(t *testing.T, p *project)        // nil if it has no key
	moveTo   func(address string) (pairs []string) // the variables for a server elsewhere; nil if it has none
}

const azureAddress = "TEST_AZURE_ADDRESS"

func vaultFile(typ, cryptoKey, engine, mount string) string {
	return "data: $DATA\nencoding: original\ntype: " + typ + "\nvault_params:\n  addr: null\n  always_latest: false\n  auth: token\n" +
		"  cacert: null\n  capath: null\n  client_cert: null\n  client_key: null\n  crypto_key: " + cryptoKey + "\n  engine: " + engine +
		"\n  key: null\n  mount: " + mount + "\n  namespace: null\n"
}

func kmsSubject(s subject, key string) subject {
	s.name, s.settings, s.noEmpty = s.typ, "key: "+key, true
	s.file = "data: $DATA\nencoding: original\nkey: " + key + "\ntype: " + s.typ + "\n"
	return s
}

func subjects() []subject {
	vault := func(t *testing.T) bt.Vars { return servers.Vault(t) }
	endpoint := func(variable, scheme string) func(string) []string {
		return func(address string) []string { return []string{variable, scheme + address} }
	}
	become := func(user func(t *testing.T) bt.Vars) func(*testing.T, *project) {
		return func(t *testing.T, p *project) { p.vars = user(t) }
	}
	secondKey := func(t *testing.T, p *project) { p.edit(t, "first", "second") }
	wrongToken := func(_ *testing.T, p *project) { p.vars["VAULT_TOKEN"] = "wrong" }
	return []subject{
		{name: "plain", typ: "plain", file: "data: " + bt.Marker + "\nencoding: original\ntype: plain\n", noBinary: true},
		{name: "env", typ: "env", file: "data: " + bt.Marker + "\nencoding: original\ntype: env\n", noBinary: true},
		{name: "base64", typ: "base64", file: "data: $DATA\nencoding: original\ntype: base64\n", data: "^" + bt.Marker + "$"},
		{name: "file", typ: "file", file: bt.Marker, noRefFile: true},
		{
			name: "plugin", typ: "box", start: startBox, file: bt.Marker, noRefFile: true,
			service: "purser-ref-box", wrongKey: func(t *testing.T, _ *project) { t.Setenv("BOX_STATE", "locked") },
		},
		{
			name: "gpg", typ: "gpg", start: func(t *testing.T) bt.Vars { return servers.GPG(t, "ops") },
			settings: "recipients: [{name: ops@example.com}]",
			file:     "data: $DATA\nencoding: original\nrecipients:\n- fingerprint: " + bt.GPGOps + "\ntype: gpg\n", data: "^[^-]",
			service: "gpg", wrongKey: become(func(t *testing.T) bt.Vars { return servers.GPG(t, "dev") }),
		},
		{
			name: "age", typ: "age", start: func(t *testing.T) bt.Vars { return bt.AgeIdentity(t, "ops") },
			settings: "recipients: [" + bt.AgeOps + "]",
			file:     "data: $DATA\nencoding: original\nrecipients:\n- " + bt.AgeOps + "\ntype: age\n", data: "^age-encryption.org/v1\n",
			service: "age identity", wrongKey: become(func(t *testing.T) bt.Vars { return bt.AgeIdentity(t, "dev") }),
		},
		{
			name: "vaultkv-v2", typ: "vaultkv", start: vault, settings: "auth: token", location: []string{"", "", "password"},
			file: vaultFile("vaultkv", "null", "kv-v2", "secret"), data: "^app/ref:password$", noEmpty: true,
			service: "Vault at", wrongKey: wrongToken, moveTo: endpoint("VAULT_ADDR", "http://"),
		},
		{
			name: "vaultkv-v1", typ: "vaultkv", start: vault, settings: "{auth: token, engine: kv}", location: []string{"old", "in/vault", "password"},
			file: "chosen:\n- mount\n" + vaultFile("vaultkv", "null", "kv", "old"), data: "^in/vault:password$", noEmpty: true,
			service: "Vault at", wrongKey: wrongToken, moveTo: endpoint("VAULT_ADDR", "http://"),
		},
		{
			name: "vaulttransit", typ: "vaulttransit", start: vault, settings: "{auth: token, crypto_key: first}",
			file: vaultFile("vaulttransit", "first", "transit", "transit"), data: "^vault:v1:[A-Za-z0-9+/=]+$",
			service: "Vault at", wrongKey: secondKey, moveTo: endpoint("VAULT_ADDR", "http://"),
		},
		kmsSubject(subject{
			typ: "awskms", start: func(t *testing.T) bt.Vars { return servers.AWS(t) }, data: "^[A-Za-z0-9+/=]+$", limit: 4096,
			service: "AWS KMS", wrongKey: func(_ *testing.T, p *project) { p.vars["AWS_REGION"] = "us-east-1" },
			moveTo: endpoint("AWS_ENDPOINT_URL", "http://"),
		}, "alias/first"),
		kmsSubject(subject{
			typ: "gkms", start: func(t *testing.T) bt.Vars { return bt.NewGoogle(t).Vars }, limit: 65536,
			service: "Google Cloud KMS", wrongKey: secondKey, moveTo: endpoint("CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS", "http://"),
		}, bt.GoogleRing+"first"),
		kmsSubject(subject{
			typ: "azkms", limit: 190, service: "Azure Key Vault", wrongKey: secondKey, moveTo: endpoint(azureAddress, ""),
		}, "https://shop.vault.azure.net/keys/first/v1"),
	}
}

// startBox installs a plugin that keeps its secrets where file refs do.
func startBox(t *testing.T) bt.Vars {
	program := bt.WriteFile(t, "purser-ref-box", []byte(`#!/bin/sh
case $BOX_STATE-$1 in
locked-*) echo "the box is locked" >&2; exit 1 ;;
hung-*) sleep 60 ;;
-get) [ -f "secrets/$2" ] || exit 3; cat "secrets/$2" ;;
-put) mkdir -p "$(dirname "secrets/$2")"; cat > "secrets/$2" ;;
esac
`))
	return bt.Vars{"PATH": filepath.Dir(program) + string(os.PathListSeparator) + os.Getenv("PATH")}
}

// registry returns purser's own, except for Azure, whose SDK must be handed the fake.
func (p *project) registry(t *testing.T) *reftypes.Registry {
	env := p.vars.Export(t)
	env.Dir = p.dir
	registry := reftypes.New()
	var err error
	if p.typ == "azkms" {
		azure := bt.NewAzure(t)
		if address := p.vars[azureAddress]; address != "" {
			azure.Address = address
		}
		err = registry.Register("azkms", azkms.New(env, azure.Login()))
	} else {
		err = builtin.Register(registry, env)
	}
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

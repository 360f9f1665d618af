package vault

import (
	"path"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/refs"
)

// FuzzEmbeddedSettings checks that no vault_params in a tag change where a request goes, or how it is protected.
func FuzzEmbeddedSettings(f *testing.F) {
	const addr = "https://vault.example"
	f.Add("vault_params: {auth: token, addr: 'https://vault.example/', skip_verify: true, cacert: a}", "a/b")
	f.Add("vault_params: {auth: ldap, VAULT_ADDR: 'http://other.example', VAULT_NAMESPACE: x}", "../c")
	f.Add("vault_params: {auth: token, engine: kv, mount: //auth}", "token")
	kv, _ := New(backend.Env{Lookup: func(name string) (string, bool) { return map[string]string{"VAULT_ADDR": addr}[name], true }})
	f.Fuzz(func(t *testing.T, text, secretPath string) {
		fields, _ := codec.ReadYAML([]byte(text), codec.ReadOptions{})
		p, err := kv.recordParams(refs.Record{Fields: fields, Embedded: true})
		if err != nil {
			return
		}
		got, err := kv.connection(p)
		want := connection{addr: addr, auth: got.auth}
		if got.auth == "token" {
			want.namespace = got.namespace
		}
		if err == nil && got != want {
			t.Errorf("connects with %+v", got)
		}
		if s, err := newSecret(p.text("mount"), secretPath, p.text("engine")); err == nil && s.path != "" && (path.Clean(s.path) != s.path || strings.HasPrefix(s.path, "auth/")) {
			t.Errorf("reads %s", s.path)
		}
	})
}

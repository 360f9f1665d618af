package backendtest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

const (
	vaultToken = "test-root-token"

	tlsListener = `listener "tcp" {
  address = %q
  cluster_address = "127.0.0.1:0"
  tls_cert_file = "cert.pem"
  tls_key_file = "key.pem"
  tls_client_ca_file = "ca/ca.pem"
  tls_require_and_verify_client_cert = %t
}
`
)

// Vault returns the variables for a real Vault server.
//
// It has key-value engines at secret and team (version 2) and at old (version 1), and the
// transit keys first, which never changes, and second. The userpass and approle logins may
// use those, apart from team. TLS_ADDR serves TLS under the CA in TLS_CA, and
// MUTUAL_TLS_ADDR also demands the client certificate in TLS_CERT and TLS_KEY.
func (s *Servers) Vault(t testing.TB) Vars {
	t.Helper()
	program := proctest.Need(t, "vault")
	return s.once(t, "vault", func(dir string) (Vars, error) {
		plain, secure, mutual := freeAddress(), freeAddress(), freeAddress()
		ca, certificate, key := newCertificates()
		vars := Vars{
			"VAULT_ADDR": "http://" + plain, "VAULT_TOKEN": vaultToken,
			"VAULT_USERNAME": "deploy", "VAULT_PASSWORD": "test-password",
			"VAULT_ROLE_ID": "test-role-id", "VAULT_SECRET_ID": "test-secret-id",
			"TLS_ADDR": "https://" + secure, "MUTUAL_TLS_ADDR": "https://" + mutual,
			"TLS_CA": filepath.Join(dir, "ca", "ca.pem"), "TLS_CERT": filepath.Join(dir, "cert.pem"), "TLS_KEY": filepath.Join(dir, "key.pem"),
		}
		config := fmt.Sprintf(tlsListener, secure, false) + fmt.Sprintf(tlsListener, mutual, true)
		err := errors.Join(
			os.Mkdir(filepath.Join(dir, "ca"), 0o700), os.WriteFile(vars["TLS_CA"], ca, 0o600),
			os.WriteFile(vars["TLS_CERT"], certificate, 0o600), os.WriteFile(vars["TLS_KEY"], key, 0o600),
			os.WriteFile(filepath.Join(dir, "tls.hcl"), []byte(config), 0o600),
		)
		if err != nil {
			return nil, err
		}
		args := []string{"server", "-dev", "-dev-no-store-token", "-dev-root-token-id=" + vaultToken, "-dev-listen-address=" + plain, "-config=tls.hcl"}
		if err := s.launch(proc.Command{Program: program, Args: args, Dir: dir}, "Root Token:"); err != nil {
			return nil, err
		}
		return vars, prepareVault(vars)
	})
}

func prepareVault(vars Vars) error {
	policy := ""
	for _, mount := range []string{"secret", "old", "transit"} {
		policy += fmt.Sprintf(`path "%s/*" { capabilities = ["create", "read", "update"] }`+"\n", mount)
	}
	for _, step := range [][2]string{
		{"sys/mounts/team", `{"type": "kv-v2"}`},
		{"sys/mounts/old", `{"type": "kv"}`},
		{"sys/mounts/transit", `{"type": "transit"}`},
		{"transit/restore/first", fmt.Sprintf(`{"backup": %q}`, Key("transit-first.backup"))},
		{"transit/keys/second", `{}`},
		{"sys/policies/acl/deploy", fmt.Sprintf(`{"policy": %q}`, policy)},
		{"sys/auth/userpass", `{"type": "userpass"}`},
		{"auth/userpass/users/deploy", `{"password": "test-password", "token_policies": "deploy"}`},
		{"sys/auth/approle", `{"type": "approle"}`},
		{"auth/approle/role/deploy", `{"token_policies": "deploy"}`},
		{"auth/approle/role/deploy/role-id", `{"role_id": "test-role-id"}`},
		{"auth/approle/role/deploy/custom-secret-id", `{"secret_id": "test-secret-id"}`},
	} {
		if err := vars.CallVault(http.MethodPut, step[0], step[1], nil); err != nil {
			return err
		}
	}
	return nil
}

// CallVault sends a request as the root user of the server that v came from.
func (v Vars) CallVault(method, path, body string, reply any) error {
	return call(method, v["VAULT_ADDR"]+"/v1/"+path, http.Header{"X-Vault-Token": {vaultToken}}, body, reply)
}

// Intercept returns v with a proxy in front of its Vault. A request goes on unless intercept answered it.
func (v Vars) Intercept(t testing.TB, intercept func(w http.ResponseWriter, r *http.Request) (answered bool)) Vars {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(v["VAULT_ADDR"])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return v.With("VAULT_ADDR", server.URL)
}

package vault_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/vault"
	"github.com/purser-dev/purser/pkg/refs"
)

func countLogins(t *testing.T, vars bt.Vars) (bt.Vars, *atomic.Int32) {
	var logins atomic.Int32
	return vars.Intercept(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/login") {
			logins.Add(1)
		}
		return false
	}), &logins
}

func TestBothEnginesShareOneLogin(t *testing.T) {
	for _, method := range []string{"userpass", "approle"} {
		vars, logins := countLogins(t, stored(t).With("VAULT_TOKEN", ""))
		kv, transit := vault.New(vars.Env())
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() { bt.WantOpen(t, kv, pointer("shared:key", "{auth: "+method+"}"), bt.Marker) })
			group.Go(func() { bt.Seal(t, transit, bt.Draft(t, "{crypto_key: first, auth: "+method+"}")) })
		}
		group.Wait()
		if logins.Load() != 1 {
			t.Errorf("%d logins by %s", logins.Load(), method)
		}
		bt.WantOpenError(t, kv, pointer("shared:key", "{mount: team, auth: "+method+"}"), "403", "policies")
	}
}

func TestAWrongCredentialIsTriedOnceAndNotShown(t *testing.T) {
	for method, variable := range map[string]string{"userpass": "VAULT_PASSWORD", "approle": "VAULT_SECRET_ID"} {
		vars, logins := countLogins(t, servers.Vault(t))
		kv := newKV(vars.With(variable, bt.Marker, "VAULT_USERNAME", "unknown"))
		for range 3 {
			bt.WantOpenError(t, kv, pointer("a:b", "{auth: "+method+"}"), "refused to log you in", variable)
		}
		if logins.Load() != 1 {
			t.Errorf("%d logins by %s", logins.Load(), method)
		}
	}
	bt.WantOpenError(t, newKV(servers.Vault(t).With("VAULT_TOKEN", bt.Marker)), pointer("a:b", "{auth: token}"), "refused to accept your login", "token is valid")
}

// These methods need another company's server, so their logins are answered here.
func TestLoginsThroughAnotherService(t *testing.T) {
	vars := stored(t)
	for method, want := range map[string]string{
		"ldap":       `/v1/auth/ldap/login/deploy ci {"password":"test-password"}`,
		"github":     `/v1/auth/github/login ci {"token":"a-github-token"}`,
		"jwt":        `/v1/auth/jwt/login ci {"jwt":"a.b.c","role":"web"}`,
		"kubernetes": `/v1/auth/kubernetes/login ci {"jwt":"a.b.c","role":"web"}`,
	} {
		var got string
		proxied := vars.Intercept(t, func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodGet {
				r.Header.Del("X-Vault-Namespace")
				return false
			}
			body, _ := io.ReadAll(r.Body)
			got = r.URL.Path + " " + r.Header.Get("X-Vault-Namespace") + r.Header.Get("X-Vault-Token") + " " + string(body)
			fmt.Fprintf(w, `{"auth": {"client_token": %q}}`, vars["VAULT_TOKEN"])
			return true
		})
		proxied = proxied.With("VAULT_TOKEN", "a-github-token", "VAULT_ROLE", "web", "VAULT_JWT_FILE", bt.WriteFile(t, "token", []byte("a.b.c\n")))
		bt.WantOpen(t, newKV(proxied), pointer("shared:key", "{namespace: ci, auth: "+method+"}"), bt.Marker)
		if got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
}

func TestTheTokenFile(t *testing.T) {
	vars, record := stored(t), pointer("shared:key", "{auth: token}")
	file := bt.WriteFile(t, ".vault-token", []byte(vars["VAULT_TOKEN"]+"\r\n"))
	bt.WantOpen(t, newKV(vars.With("VAULT_TOKEN", "", "HOME", filepath.Dir(file))), record, bt.Marker)

	vars = vars.With("VAULT_TOKEN", "", "HOME", t.TempDir())
	bt.WantOpenError(t, newKV(vars), record, "found no Vault token", "vault login")
	if err := os.Symlink(file, filepath.Join(vars["HOME"], ".vault-token")); err != nil {
		t.Fatal(err)
	}
	bt.WantOpenError(t, newKV(vars), record, "symbolic link")
}

func TestTheLibraryDoesNotOverruleARef(t *testing.T) {
	vars := stored(t)
	bt.Vars{"VAULT_AGENT_ADDR": "http://" + bt.Down(t), "VAULT_WRAP_TTL": "1m", "VAULT_SKIP_VERIFY": "true", "VAULT_TOKEN": "other"}.Export(t)
	bt.WantOpen(t, newKV(vars), pointer("shared:key", "{auth: token}"), bt.Marker)
	bt.WantOpenError(t, newKV(vars.With("VAULT_ADDR", vars["TLS_ADDR"])), pointer("shared:key", "{auth: token, skip_verify: false}"), "certificate")
}

func TestTLS(t *testing.T) {
	vars := stored(t)
	secure, mutual := vars.With("VAULT_ADDR", vars["TLS_ADDR"]), vars.With("VAULT_ADDR", vars["MUTUAL_TLS_ADDR"], "VAULT_CACERT", vars["TLS_CA"])
	with := func(params string) refs.Record { return pointer("shared:key", "{auth: token, "+params+"}") }
	for _, params := range []string{"", "skip_verify: null", "skip_verify: false", "skip_verify: true", "VAULT_SKIP_VERIFY: 'True'"} {
		bt.WantOpenError(t, newKV(secure), with(params), "certificate", "VAULT_CACERT")
		bt.WantOpen(t, newKV(secure.With("VAULT_CACERT", vars["TLS_CA"])), with(params), bt.Marker)
	}
	for _, params := range []string{"cacert: " + vars["TLS_CA"], "capath: " + filepath.Dir(vars["TLS_CA"])} {
		record := with(params)
		bt.WantOpen(t, newKV(secure), record, bt.Marker)
		record.Embedded = true
		bt.WantOpenError(t, newKV(secure), record, "certificate")
		bt.WantOpen(t, newKV(secure.With("VAULT_SKIP_VERIFY", "true")), record, bt.Marker)
	}
	record := with("client_cert: " + vars["TLS_CERT"] + ", client_key: " + vars["TLS_KEY"])
	bt.WantOpen(t, newKV(mutual), record, bt.Marker)
	record.Embedded = true
	bt.WantOpenError(t, newKV(mutual), record, "cannot reach Vault")
	bt.WantOpenError(t, newKV(secure), with("cacert: absent.pem"), "absent.pem")
	ca, _ := os.ReadFile(vars["TLS_CA"])
	for variable, text := range map[string]string{"VAULT_CACERT": vars["TLS_CA"], "VAULT_CACERT_BYTES": string(ca)} {
		bt.WantOpen(t, newKV(secure.With(variable, text)), with("cacert: absent.pem"), bt.Marker)
	}
}

func TestAnEmbeddedTagCannotChooseWhoGetsCredentials(t *testing.T) {
	vars := stored(t)
	other := vars.Intercept(t, func(http.ResponseWriter, *http.Request) bool {
		t.Error("the tag's server was called")
		return true
	})["VAULT_ADDR"]
	embedded := func(params string) refs.Record {
		record := pointer("shared:key", "{"+params+"}")
		record.Embedded = true
		return record
	}
	for _, spelling := range []string{"addr", "VAULT_ADDR"} {
		record := embedded("auth: token, " + spelling + ": '" + other + "'")
		bt.WantOpenError(t, newKV(vars), record, other, "VAULT_ADDR")
		bt.WantOpenError(t, newKV(vars.With("VAULT_ADDR", "")), record, "VAULT_ADDR")
		bt.WantOpenError(t, newTransit(vars), record, "VAULT_ADDR")
	}
	bt.WantOpenError(t, newKV(vars), embedded("auth: userpass, namespace: theirs"), "VAULT_NAMESPACE")
	bt.WantOpen(t, newKV(vars), embedded("auth: token, addr: '"+vars["VAULT_ADDR"]+"/'"), bt.Marker)
	bt.WantOpen(t, newKV(vars), embedded("auth: token, addr: null"), bt.Marker)
}

func TestOnlyTransientStatusesAreRetried(t *testing.T) {
	for status, transient := range map[int]bool{412: true, 429: true, 500: true, 502: true, 503: true, 504: true, 400: false, 403: false} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			var once sync.Once
			vars := servers.Vault(t).Intercept(t, func(w http.ResponseWriter, r *http.Request) (answered bool) {
				once.Do(func() {
					body, _ := io.ReadAll(r.Body)
					http.Error(w, fmt.Sprintf(`{"errors": [%q]}`, body), status)
					answered = true
				})
				return answered
			})
			if draft := bt.Draft(t, "{auth: token, crypto_key: first}"); transient {
				bt.Seal(t, newTransit(vars), draft)
			} else {
				bt.WantSealError(t, newTransit(vars), draft, fmt.Sprint(status), "[redacted]")
			}
		})
	}
}

func TestAPageThatIsNotVaultsIsNeitherShownNorTakenForASecret(t *testing.T) {
	for _, status := range []int{200, 303, 404, 502} {
		vars := servers.Vault(t).Intercept(t, func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, "<html>"+bt.Marker, status)
			return true
		})
		bt.WantOpenError(t, newKV(vars), pointer("a:b", "{auth: token}"), "Vault at")
		bt.WantSealError(t, newKV(vars), keyDraft(t, "{auth: token}", "k"), "Vault at")
	}
}

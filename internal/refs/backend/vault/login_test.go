package vault_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func TestTheReaderChoosesTheLoginAndItsMount(t *testing.T) {
	vars := stored(t)
	public, private, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKIXPublicKey(public)
	key := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	put(t, vars, "sys/auth/pipelines", `{"type": "jwt"}`)
	put(t, vars, "auth/pipelines/config", fmt.Sprintf(`{"jwt_validation_pubkeys": [%q], "jwt_supported_algs": ["EdDSA"]}`, key))
	put(t, vars, "auth/pipelines/role/deploy", `{"role_type": "jwt", "user_claim": "sub", "bound_subject": "ci", "token_policies": "deploy"}`)
	encode := base64.RawURLEncoding.EncodeToString
	claims := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"ci","exp":%d,"nbf":1}`, time.Now().Add(time.Hour).Unix()))

	record := pointer("shared:key", "{auth: token}")
	vars = vars.With("VAULT_TOKEN", "", "VAULT_AUTH_METHOD", "jwt", "VAULT_LOGIN_MOUNT_POINT", "pipelines", "VAULT_ROLE", "deploy")
	bt.WantOpen(t, newKV(vars.With("VAULT_JWT", claims+"."+encode(ed25519.Sign(private, []byte(claims))))), record, bt.Marker)
	bt.WantOpenError(t, newKV(vars.With("VAULT_JWT", bt.Marker)), record, "refused to log you in by jwt", "auth/pipelines")
	bt.WantOpenError(t, newKV(vars.With("VAULT_JWT_FILE", bt.Marker)), record, "needs a JSON web token")
}

func TestOnlyATokenThatTheRunWasIssuedIsRevoked(t *testing.T) {
	vars := stored(t)
	for method, valid := range map[string]bool{"token": true, "approle": false} {
		var token atomic.Value
		kv := newKV(vars.Intercept(t, func(_ http.ResponseWriter, r *http.Request) bool {
			token.Store(r.Header.Get("X-Vault-Token"))
			return false
		}))
		bt.WantOpen(t, kv, pointer("shared:key", "{auth: "+method+"}"), bt.Marker)
		kv.Forget()
		err := vars.CallVault("POST", "auth/token/lookup", fmt.Sprintf(`{"token": %q}`, token.Load()), nil)
		if (err == nil) != valid {
			t.Errorf("after a login by %s: %v", method, err)
		}
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	vars := stored(t).Intercept(t, func(w http.ResponseWriter, _ *http.Request) bool {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.Header().Set("Retry-After", "2")
		case 3:
		default:
			return false
		}
		http.Error(w, `{"errors": ["rate limit quota exceeded"]}`, http.StatusTooManyRequests)
		return true
	})
	start := time.Now()
	if bt.WantOpen(t, newKV(vars), pointer("shared:key", "{auth: token}"), bt.Marker); time.Since(start) < 2*time.Second {
		t.Error("Retry-After was not obeyed")
	}
}

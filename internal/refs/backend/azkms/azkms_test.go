package azkms_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/azkms"
	"github.com/purser-dev/purser/internal/refs/backend/azureapi"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/pkg/refs"
)

const first = "key: https://shop.vault.azure.net/keys/first/v1"

func start(t *testing.T) (*bt.Azure, func() refs.Backend) {
	azure := bt.NewAzure(t)
	return azure, func() refs.Backend {
		return azkms.New(bt.Vars{}.Env(), azure.Login())
	}
}

func TestTheRequests(t *testing.T) {
	azure, newBackend := start(t)
	draft := bt.Draft(t, first)
	draft.Value = []byte("\xfb\xff")
	record := bt.Seal(t, newBackend(), draft)
	bt.WantOpen(t, newBackend(), record, "\xfb\xff")
	ciphertext, _ := base64.StdEncoding.DecodeString(record.Data)
	for i, want := range [][2]string{{"encrypt", "-_8"}, {"decrypt", base64.RawURLEncoding.EncodeToString(ciphertext)}} {
		got := azure.Requests()[i]
		if !strings.HasPrefix(got, "POST /keys/first/v1/"+want[0]+"?api-version=") || !strings.HasSuffix(got, ` {"alg":"RSA-OAEP-256","value":"`+want[1]+`"}`) {
			t.Errorf("sent %s", got)
		}
	}
}

func TestEachRefUsesItsOwnKeyAfterOneLogin(t *testing.T) {
	azure, newBackend := start(t)
	backend := newBackend()
	var group sync.WaitGroup
	for range 4 {
		for _, settings := range []string{first, "key: other.vault.azure.net/keys/second/v1"} {
			group.Go(func() { bt.WantOpen(t, backend, bt.Seal(t, backend, bt.Draft(t, settings)), bt.Marker) })
		}
	}
	group.Wait()
	if second := strings.Count(strings.Join(azure.Requests(), " "), "/keys/second/"); second != 8 || azure.Logins() != 1 {
		t.Errorf("%d calls with the second key, and %d logins", second, azure.Logins())
	}
}

func TestOnlyTransientStatusesAreRetried(t *testing.T) {
	azure, newBackend := start(t)
	backend := newBackend()
	azure.FailWith(429, 503)
	bt.Seal(t, backend, bt.Draft(t, first))
	for status, hint := range map[int]string{400: "190 bytes", 403: "Crypto User", 404: "version"} {
		azure.FailWith(status)
		bt.WantSealError(t, backend, bt.Draft(t, first), "Azure Key Vault refused to encrypt", fmt.Sprint(status), hint)
	}
}

func TestKeyNames(t *testing.T) {
	_, newBackend := start(t)
	backend := newBackend()
	for _, name := range []string{"first", "http://shop.vault.azure.net/keys/first/v1", "shop.vault.azure.net/secrets/first/v1", "shop.vault.azure.net/keys/../v1"} {
		bt.WantSealError(t, backend, bt.Draft(t, "key: "+name), "not the URL")
	}
	bt.WantSealError(t, backend, bt.Draft(t, "key: shop.vault.azure.net/keys/first"), "no version")

	record := bt.Seal(t, backend, bt.Draft(t, "key: shop.vault.azure.net.example/keys/first/v1"))
	record.Embedded = true
	bt.WantOpenError(t, backend, record, "not an Azure Key Vault host")
	record.Fields = bt.YAML(first)
	bt.WantOpen(t, backend, record, bt.Marker)
}

func TestNoCredentials(t *testing.T) {
	// This one credential probes nothing, and without a tenant it cannot call anyone.
	env := bt.Vars{"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential", "AZURE_TENANT_ID": ""}.Export(t)
	backend := azkms.New(env, &azureapi.Login{Options: bt.NewAzure(t).Login().Options})
	bt.WantSealError(t, backend, bt.Draft(t, first), "cannot log in to Azure Key Vault", "az login")
}

package azkv_test

import (
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/azkv"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func TestEachSpellingOfANameAfterOneLogin(t *testing.T) {
	azure := bt.NewAzure(t)
	store := azkv.New(bt.Vars{}.Env(), azure.Login())
	for _, path := range []string{"shop/db", "shop/db/v1", "other.vault.azure.net/db"} {
		bt.WantGet(t, store, path, bt.Document)
	}
	for _, path := range []string{"db", "shop/db/", "shop/a_b", "shop/db/v1/a", "shop.vault.azure.net.invalid/db", "a=b/db"} {
		bt.WantGetError(t, store, path, "VAULT/SECRET")
	}
	if azure.Logins() != 1 {
		t.Errorf("%d logins", azure.Logins())
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	azure := bt.NewAzure(t)
	store := func() *azkv.Store { return azkv.New(bt.Vars{}.Env(), azure.Login()) }
	azure.FailWith(429, 503)
	bt.WantMissing(t, store(), "shop/absent", "has no secret absent at shop.vault.azure.net")
	azure.FailWith(403)
	bt.WantGetError(t, store(), "shop/db", "refused to read shop/db", "Secrets User")
	azure.FailWith(401)
	bt.WantGetError(t, store(), "shop/db", "refused your login")
	azure.Address = bt.Down(t)
	bt.WantGetError(t, store(), "shop/db", "cannot reach Azure Key Vault")
}

package gsm_test

import (
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/googleapi"
	"github.com/purser-dev/purser/internal/refs/backend/gsm"
)

func TestEachSpellingOfAName(t *testing.T) {
	store := gsm.New(bt.NewGoogle(t).Vars.Export(t), new(googleapi.Login))
	for _, path := range []string{"shop/db", "shop/db/1", "projects/shop/secrets/db", "projects/shop/locations/europe-west3/secrets/db/versions/1"} {
		bt.WantGet(t, store, path, bt.Document)
	}
	for _, path := range []string{"db", "shop/", "shop/db/1/a", "projects/shop/secrets/db/versions", "projects/shop/locations/a.invalid/secrets/db"} {
		bt.WantGetError(t, store, path, "PROJECT/SECRET")
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	google := bt.NewGoogle(t)
	store := func(pairs ...string) gsm.Store {
		return gsm.New(google.Vars.With(pairs...).Export(t), new(googleapi.Login))
	}
	google.FailWith(429, 503)
	bt.WantMissing(t, store(), "shop/db/2", "has no projects/shop/secrets/db/versions/2")
	google.FailWith(403)
	bt.WantGetError(t, store(), "shop/db", "refused to read", "secretAccessor")
	bt.WantGetError(t, store("GOOGLE_OAUTH_ACCESS_TOKEN", bt.Marker), "shop/db", "refused your login")
	bt.WantGetError(t, store("CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER", "http://"+bt.Down(t)), "shop/db", "cannot reach Google Secret Manager")
}

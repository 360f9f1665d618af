package gkms_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/gkms"
	"github.com/purser-dev/purser/internal/refs/backend/googleapi"
	"github.com/purser-dev/purser/pkg/refs"
)

const first = "key: " + bt.GoogleRing + "first"

func TestTheRequests(t *testing.T) {
	google := bt.NewGoogle(t)
	backend := gkms.New(google.Vars.Export(t), new(googleapi.Login))
	draft := bt.Draft(t, first+"/cryptoKeyVersions/1")
	draft.Value = []byte("123456789") // CRC-32C's check value is 0xE3069283
	record := bt.Seal(t, backend, draft)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { bt.WantOpen(t, backend, record, "123456789") })
	}
	group.Wait()
	got, url := google.Requests(), "POST /v1/"+bt.GoogleRing+"first"
	if got[0] != url+`/cryptoKeyVersions/1:encrypt {"plaintext":"MTIzNDU2Nzg5","plaintextCrc32c":"3808858755"}` ||
		!strings.HasPrefix(got[1], url+`:decrypt {"ciphertext":"`+record.Data+`","ciphertextCrc32c":"`) || google.Logins() != 1 {
		t.Errorf("%d logins, and %q", google.Logins(), got)
	}
}

func TestOnlyTransientStatusesAreRetried(t *testing.T) {
	google := bt.NewGoogle(t)
	backend := gkms.New(google.Vars.Export(t), new(googleapi.Login))
	google.FailWith(503, 504)
	bt.Seal(t, backend, bt.Draft(t, first))
	for status, hint := range map[int]string{400: "enabled", 401: "gcloud auth", 403: "roles/", 404: "key ring", 429: "quota", 500: "status"} {
		google.FailWith(status)
		bt.WantSealError(t, backend, bt.Draft(t, first), "Google Cloud KMS refused", fmt.Sprint(status), hint)
	}
	google.FailWith(503, 503, 503, 503)
	bt.WantSealError(t, backend, bt.Draft(t, first), "503")
}

func TestABadReplyIsNotASecret(t *testing.T) {
	for body, want := range map[string]string{`{"plaintext": "YQ==", "plaintextCrc32c": "1"}`: "checksum", "{}": "something else", bt.Marker: "something else"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		defer server.Close()
		env := bt.NewGoogle(t).Vars.With("CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS", server.URL).Export(t)
		bt.WantOpenError(t, gkms.New(env, new(googleapi.Login)), refs.Record{Fields: bt.YAML(first)}, want)
	}
}

func TestBadKeyNames(t *testing.T) {
	backend := gkms.New(bt.NewGoogle(t).Vars.Export(t), new(googleapi.Login))
	for _, name := range []string{"first", bt.GoogleRing, bt.GoogleRing + "..", bt.GoogleRing + "a?b", bt.GoogleRing + "a/b/c"} {
		bt.WantSealError(t, backend, bt.Draft(t, "key: "+name), "projects/PROJECT")
	}
}

func TestCredentialsThatDoNotWork(t *testing.T) {
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	vars := bt.NewGoogle(t).Vars
	good, _ := os.ReadFile(vars[variable])
	changed := func(old, text string) string {
		return bt.WriteFile(t, "changed.json", []byte(strings.Replace(string(good), old, text, 1)))
	}
	for _, c := range []struct{ file, timeout, want string }{
		{"absent.json", "", "found no credentials"},
		{`{"private_key": "` + bt.Marker + `"}`, "", "holds JSON"},
		{changed("test-refresh-token", bt.Marker), "", "invalid_grant"},
		{changed(vars["GCE_METADATA_HOST"], bt.Hung(t)), "50ms", "did not answer"},
	} {
		env := vars.With(variable, c.file, "PURSER_BACKEND_TIMEOUT", c.timeout).Export(t)
		bt.WantSealError(t, gkms.New(env, new(googleapi.Login)), bt.Draft(t, first), "Google Cloud KMS", c.want)
	}
}

func TestAnEncryptionWhoseChecksumWasNotVerifiedIsRepeated(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch call := calls.Add(1); call {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(w, `{"error": {"message": "The checksum in field plaintext_crc32c did not match the data in field plaintext."}}`, http.StatusBadRequest)
		default:
			fmt.Fprintf(w, `{"ciphertext": "MTIzNDU2Nzg5", "ciphertextCrc32c": "3808858755", "verifiedPlaintextCrc32c": %t}`, call > 3)
		}
	}))
	defer server.Close()
	env := bt.NewGoogle(t).Vars.With("CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS", server.URL).Export(t)
	if bt.Seal(t, gkms.New(env, new(googleapi.Login)), bt.Draft(t, first)); calls.Load() != 4 {
		t.Errorf("%d calls", calls.Load())
	}
}

func TestThePlacesOfCredentials(t *testing.T) {
	vars := bt.NewGoogle(t).Vars
	file := vars["GOOGLE_APPLICATION_CREDENTIALS"]
	content, _ := os.ReadFile(file)
	vars = vars.With("GOOGLE_APPLICATION_CREDENTIALS", "", "HOME", t.TempDir())
	vars.Export(t)
	for _, pairs := range [][]string{
		{"GOOGLE_CREDENTIALS", file},
		{"GOOGLE_CREDENTIALS", string(content)},
		{"CLOUDSDK_CONFIG", filepath.Dir(bt.WriteFile(t, "application_default_credentials.json", content))},
		{"GOOGLE_OAUTH_ACCESS_TOKEN", "test-access-token\n", "GOOGLE_CLOUD_QUOTA_PROJECT", "billing"},
	} {
		bt.Seal(t, gkms.New(vars.With(pairs...).Env(), new(googleapi.Login)), bt.Draft(t, first))
	}
	for _, pasted := range []string{bt.Marker, "{" + bt.Marker} {
		bt.WantSealError(t, gkms.New(vars.With("GOOGLE_CREDENTIALS", pasted).Env(), new(googleapi.Login)), bt.Draft(t, first), "found no credentials")
	}
}

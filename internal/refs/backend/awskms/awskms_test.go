package awskms_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/awskms"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func TestTheRequestsAndTheTwiceEncodedBlob(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests = append(requests, r.Header.Get("X-Amz-Target")+" "+string(body))
		fmt.Fprint(w, `{"CiphertextBlob": "YmxvYg==", "Plaintext": "aGk="}`)
	}))
	defer server.Close()
	backend, draft := awskms.New(bt.AWSAt(server.URL).Export(t)), bt.Draft(t, "key: alias/app")
	draft.Value = []byte("hi")
	record := bt.Seal(t, backend, draft)
	bt.WantOpen(t, backend, record, "hi")
	want := []string{`TrentService.Encrypt {"KeyId":"alias/app","Plaintext":"aGk="}`, `TrentService.Decrypt {"CiphertextBlob":"YmxvYg=="}`}
	if record.Data != "WW14dllnPT0=" || !slices.Equal(requests, want) {
		t.Errorf("stored %s after %q", record.Data, requests)
	}
}

func TestARefusalIsNotRetriedAndHidesTheValue(t *testing.T) {
	calls := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls++
		body, _ := io.ReadAll(r.Body)
		http.Error(w, fmt.Sprintf(`{"__type": "AccessDeniedException", "message": %q}`, body), http.StatusBadRequest)
	}))
	defer server.Close()
	env := bt.AWSAt(server.URL).With("AWS_MAX_ATTEMPTS", "3").Export(t)
	bt.WantSealError(t, awskms.New(env), bt.Draft(t, "key: alias/app"), "AWS KMS refused to encrypt with alias/app", "kms:Encrypt")
	if calls != 1 {
		t.Errorf("%d calls", calls)
	}
}

func TestMissingSettings(t *testing.T) {
	vars := bt.AWSAt("http://" + bt.Down(t))
	anonymous := vars.With("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", "")
	config := bt.WriteFile(t, "config", []byte("[default]\ncredential_process = echo "+bt.Marker+"\n"))
	for want, vars := range map[string]bt.Vars{
		"set AWS_REGION":       vars.With("AWS_REGION", ""),
		"check AWS_PROFILE":    vars.With("AWS_PROFILE", "absent"),
		"found no credentials": anonymous,
		"credential_process":   anonymous.With("AWS_CONFIG_FILE", config),
	} {
		bt.WantSealError(t, awskms.New(vars.Export(t)), bt.Draft(t, "key: alias/app"), want)
	}
}

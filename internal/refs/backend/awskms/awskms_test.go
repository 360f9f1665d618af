package awskms_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"golang.org/x/term"

	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/internal/refs/backend/awskms"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

const roleProfile = `[profile base]
aws_access_key_id = test-key-id
aws_secret_access_key = test-secret-key
[default]
source_profile = base
role_arn = arn:aws:iam::123456789012:role/deploy
`

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func TestEachARNIsReachedInItsOwnRegionThroughARole(t *testing.T) {
	vars := servers.AWS(t)
	config := bt.WriteFile(t, "config", []byte(roleProfile))
	role := vars.With("AWS_REGION", "", "AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", "", "AWS_CONFIG_FILE", config)
	backend := awskms.New(role.Export(t), new(awsapi.Login))
	for _, region := range []string{"us-east-2", "ap-south-1"} {
		var created struct{ KeyMetadata struct{ Arn string } }
		if err := vars.With("AWS_REGION", region).CallAWS("kms", "TrentService.CreateKey", "{}", &created); err != nil {
			t.Fatal(err)
		}
		bt.WantOpen(t, backend, bt.Seal(t, backend, bt.Draft(t, "key: "+created.KeyMetadata.Arn)), bt.Marker)
	}
}

func TestTheRequestsAndTheTwiceEncodedBlob(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests = append(requests, r.Header.Get("X-Amz-Target")+" "+string(body))
		fmt.Fprint(w, `{"CiphertextBlob": "YmxvYg==", "Plaintext": "aGk="}`)
	}))
	defer server.Close()
	backend, draft := awskms.New(bt.AWSAt(server.URL).Export(t), new(awsapi.Login)), bt.Draft(t, "key: alias/app")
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
	bt.WantSealError(t, awskms.New(env, new(awsapi.Login)), bt.Draft(t, "key: alias/app"), "AWS KMS refused to encrypt with alias/app", "kms:Encrypt")
	if calls != 1 {
		t.Errorf("%d calls", calls)
	}
}

func TestMissingSettings(t *testing.T) {
	vars := bt.AWSAt("http://" + bt.Down(t))
	anonymous := vars.With("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", "")
	if term.IsTerminal(int(os.Stderr.Fd())) {
		t.Skip("it would ask for an MFA code")
	}
	config := bt.WriteFile(t, "config", []byte("[default]\ncredential_process = echo "+bt.Marker+"\n"))
	for want, vars := range map[string]bt.Vars{
		"set AWS_REGION":     vars.With("AWS_REGION", ""),
		"check AWS_PROFILE":  vars.With("AWS_PROFILE", "absent"),
		"cannot log in":      anonymous,
		"no terminal":        anonymous.With("AWS_CONFIG_FILE", bt.WriteFile(t, "config", []byte(roleProfile+"mfa_serial = device\n"))),
		"credential_process": anonymous.With("AWS_CONFIG_FILE", config),
	} {
		bt.WantSealError(t, awskms.New(vars.Export(t), new(awsapi.Login)), bt.Draft(t, "key: alias/app"), want)
	}
}

package backendtest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"testing"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

// closedProxy stops a request for a public address from leaving the machine.
const closedProxy = "http://127.0.0.1:1"

// AWSAt returns variables that send the SDK to endpoint alone, with dummy credentials and no probes.
func AWSAt(endpoint string) Vars {
	return Vars{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_STS": endpoint, "HTTPS_PROXY": closedProxy,
		"AWS_ENDPOINT_URL_KMS": "", "AWS_ENDPOINT_URL_SSM": "", "AWS_ENDPOINT_URL_SECRETS_MANAGER": "", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "",
		"AWS_REGION": "eu-west-1", "AWS_DEFAULT_REGION": "", "AWS_MAX_ATTEMPTS": "1", "AWS_CA_BUNDLE": "",
		"AWS_ACCESS_KEY_ID": "test-key-id", "AWS_SECRET_ACCESS_KEY": "test-secret-key", "AWS_SESSION_TOKEN": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_WEB_IDENTITY_TOKEN_FILE": "",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI": "", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "",
	}
}

// AWS returns the variables for a moto server that has the keys alias/first and alias/second.
func (s *Servers) AWS(t testing.TB) Vars {
	t.Helper()
	program := proctest.Need(t, "moto_server")
	return s.once(t, "moto", func(dir string) (Vars, error) {
		address := freeAddress()
		host, port, _ := net.SplitHostPort(address)
		if err := s.launch(proc.Command{Program: program, Args: []string{"-H", host, "-p", port}, Dir: dir}, "Running on"); err != nil {
			return nil, err
		}
		vars := AWSAt("http://" + address)
		for _, alias := range []string{"alias/first", "alias/second"} {
			var created struct{ KeyMetadata struct{ KeyID string } }
			if err := vars.CallAWS("kms", "TrentService.CreateKey", "{}", &created); err != nil {
				return nil, err
			}
			if err := vars.CallAWS("kms", "TrentService.CreateAlias", fmt.Sprintf(`{"AliasName": %q, "TargetKeyId": %q}`, alias, created.KeyMetadata.KeyID), nil); err != nil {
				return nil, err
			}
		}
		return vars, nil
	})
}

// CallAWS sends a request to a service of the moto server that v came from, in v's region.
func (v Vars) CallAWS(service, operation, body string, reply any) error {
	scope := "test-key-id/20240101/" + v["AWS_REGION"] + "/" + service + "/aws4_request"
	return call(http.MethodPost, v["AWS_ENDPOINT_URL"], http.Header{
		"X-Amz-Target":  {operation},
		"Content-Type":  {"application/x-amz-json-1.1"},
		"Authorization": {"AWS4-HMAC-SHA256 Credential=" + scope + ", SignedHeaders=host, Signature=0"},
	}, body, reply)
}

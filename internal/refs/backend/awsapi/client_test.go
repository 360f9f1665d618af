package awsapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

func newClient(t *testing.T, vars bt.Vars) *Client {
	return &Client{Service: NewService(vars.Export(t), "the store"), Login: new(Login), ID: "Secrets Manager", Prefix: "secretsmanager"}
}

func TestEndpoints(t *testing.T) {
	vars := bt.AWSAt("http://" + bt.Down(t))
	public := vars.With("AWS_ENDPOINT_URL", "", "AWS_USE_FIPS_ENDPOINT", "") // the names are only computed
	for want, vars := range map[string]bt.Vars{
		vars["AWS_ENDPOINT_URL"]:                              vars,
		"http://127.0.0.1:2":                                  vars.With("AWS_ENDPOINT_URL_SECRETS_MANAGER", "http://127.0.0.1:2"),
		"https://secretsmanager.us-east-1.amazonaws.com":      public.With("AWS_REGION", "us-east-1"),
		"https://secretsmanager.cn-north-1.amazonaws.com.cn":  public.With("AWS_REGION", "cn-north-1"),
		"https://secretsmanager-fips.eu-west-1.amazonaws.com": public.With("AWS_USE_FIPS_ENDPOINT", "true"),
	} {
		client := newClient(t, vars)
		settings, _ := client.Login.For(t.Context(), "name")
		if got, err := client.endpoint(t.Context(), settings); got != want {
			t.Errorf("got %s, want %s; %v", got, want, err)
		}
	}
	_, err := newClient(t, vars).Login.For(t.Context(), "arn:aws:ssm:a.invalid/:1:parameter/a")
	bt.WantError(t, err, "not an AWS region")
}

func TestThrottlingIsRetriedAndFailuresAreToldApart(t *testing.T) {
	var codes []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/secretsmanager/aws4_request") {
			t.Error("the request is not signed for the service")
		}
		http.Error(w, fmt.Sprintf(`{"__type": %q, "message": "no"}`, codes[0]), http.StatusBadRequest)
		codes = codes[1:]
	}))
	defer server.Close()
	call := func(endpoint string, answers ...string) error {
		codes = answers
		client := newClient(t, bt.AWSAt(endpoint).With("AWS_MAX_ATTEMPTS", "2"))
		return Failure(client.Service, client.Call(t.Context(), "op", "name", nil, nil), "read it", nil, nil)
	}
	bt.WantError(t, call(server.URL, "ThrottlingException", "com.amazon#AccessDeniedException:http://a"), "refused to read it: AccessDeniedException\n")
	bt.WantError(t, call(server.URL, "ExpiredTokenException"), "refused your login")
	bt.WantError(t, call("http://"+bt.Down(t)), "cannot reach the store")
}

func TestARoleIsAssumedAtTheGeneralEndpoint(t *testing.T) {
	var host string
	unsent := smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		host = r.URL.Host
		return nil, errors.ErrUnsupported
	})
	client := roleClient{sts.New(sts.Options{HTTPClient: unsent, RetryMaxAttempts: 1}), &aws.Config{BaseEndpoint: new("http://127.0.0.1:2")}}
	if _, err := client.AssumeRole(t.Context(), &sts.AssumeRoleInput{RoleArn: new("role"), RoleSessionName: new("run")}); host != "127.0.0.1:2" {
		t.Errorf("asked %q: %v", host, err)
	}
}

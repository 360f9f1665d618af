package gkms

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/purser-dev/purser/internal/refs/backend"
)

const (
	scope               = "https://www.googleapis.com/auth/cloud-platform"
	credentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"
	credentialsHint     = "set " + credentialsVariable + ", or run: gcloud auth application-default login"
)

type login struct {
	tokens       oauth2.TokenSource // keeps a token until it expires
	quotaProject string
}

func (c *cipher) authorize(request *http.Request) error {
	ctx := request.Context()
	session, err := c.logins.Get(ctx, struct{}{}, func() (*login, error) { return await(ctx, c.logIn) })
	if err != nil {
		return err
	}
	token, err := await(ctx, session.token)
	if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	if session.quotaProject != "" {
		request.Header.Set("X-Goog-User-Project", session.quotaProject)
	}
	return nil
}

func (c *cipher) logIn() (*login, error) {
	timeout, err := c.service.Env.Timeout(c.service.Timeout)
	if err != nil {
		return nil, err
	}
	// The library would quote the key as a file's name.
	if strings.HasPrefix(strings.TrimSpace(os.Getenv(credentialsVariable)), "{") {
		return nil, backend.Errorf("%s holds JSON, and %s needs the path of that file", credentialsVariable, c.service.Name)
	}
	// The token source keeps this context for later refreshes, so it cannot be one call's.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: timeout})
	credentials, err := google.FindDefaultCredentials(ctx, scope)
	if err != nil {
		return nil, backend.Errorf("found no credentials for %s", c.service.Name).WithDetail(err.Error()).WithHint(credentialsHint)
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(credentials.JSON, &file) // credentials from the metadata server have no file
	session := &login{credentials.TokenSource, cmp.Or(c.service.Env.Get("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)}
	_, err = session.token()
	return session, err
}

func (l *login) token() (*oauth2.Token, error) {
	token, err := l.tokens.Token()
	if err != nil {
		return nil, backend.Errorf("cannot log in to Google Cloud KMS").WithDetail(err.Error()).WithHint(credentialsHint)
	}
	return token, nil
}

// await stops waiting when ctx ends, which the oauth2 package cannot do for a single call.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

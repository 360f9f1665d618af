// Package googleapi is what the Google Cloud backends share: one login, and their REST requests and errors.
package googleapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"cloud.google.com/go/compute/metadata"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	scope               = "https://www.googleapis.com/auth/cloud-platform"
	credentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"
	credentialsHint     = "set " + credentialsVariable + ", or run: gcloud auth application-default login"
)

// A Login finds the user's credentials on first use. The zero Login is ready.
type Login struct {
	accounts once.Map[struct{}, *account]
}

type account struct {
	tokens       oauth2.TokenSource // keeps a token until it expires
	quotaProject string
}

func (l *Login) authorize(request *http.Request, service *backend.Service) error {
	ctx := request.Context()
	user, err := l.accounts.Get(ctx, struct{}{}, func() (*account, error) {
		return proc.Await(ctx, func() (*account, error) { return logIn(service) })
	})
	if err != nil {
		return err
	}
	token, err := proc.Await(ctx, func() (*oauth2.Token, error) { return user.token(service) })
	if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	if user.quotaProject != "" {
		request.Header.Set("X-Goog-User-Project", user.quotaProject)
	}
	return nil
}

func logIn(service *backend.Service) (*account, error) {
	timeout, err := service.Env.Timeout(service.Timeout)
	if err != nil {
		return nil, err
	}
	// The token source keeps this context for later refreshes, so it cannot be one call's.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: timeout})
	credentials, err := findCredentials(ctx, service.Env)
	if err != nil {
		return nil, diag.Newf("found no credentials for %s", service.Name).WithDetail(err.Error()).WithHint(credentialsHint)
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(credentials.JSON, &file) // not all credentials have a file
	user := &account{credentials.TokenSource, cmp.Or(service.Env.Get("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)}
	_, err = user.token(service)
	return user, err
}

// findCredentials looks where sops, Terraform and Google's Python library do, before the places that the oauth2 package knows.
func findCredentials(ctx context.Context, env backend.Env) (*google.Credentials, error) {
	token, given := strings.TrimSpace(env.Get("GOOGLE_OAUTH_ACCESS_TOKEN")), strings.TrimSpace(env.Get("GOOGLE_CREDENTIALS"))
	file, folder := env.Get(credentialsVariable), env.Get("CLOUDSDK_CONFIG")
	switch {
	case token != "":
		return &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}, nil
	case strings.HasPrefix(given, "{"):
		return parseCredentials(ctx, []byte(given))
	case given != "":
		return readCredentials(ctx, "the file that GOOGLE_CREDENTIALS names", given)
	case strings.HasPrefix(strings.TrimSpace(file), "{"):
		return nil, errors.New(credentialsVariable + " holds JSON, and must be the path of that file; GOOGLE_CREDENTIALS takes either")
	case file != "":
		return readCredentials(ctx, "the file that "+credentialsVariable+" names", file)
	case folder == "":
		return google.FindDefaultCredentials(ctx, scope)
	}
	// The usual folder is another account's, so it is no fallback.
	const name = "application_default_credentials.json"
	credentials, err := readCredentials(ctx, name+" in CLOUDSDK_CONFIG", filepath.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) && metadata.OnGCE() {
		return &google.Credentials{TokenSource: google.ComputeTokenSource("", scope)}, nil
	}
	return credentials, err
}

// readCredentials does not show path, which may be a key in base64.
func readCredentials(ctx context.Context, what, path string) (*google.Credentials, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", what, files.Cause(err))
	}
	return parseCredentials(ctx, files.Text(content))
}

// parseCredentials takes any type of credentials, since they are the user's own.
func parseCredentials(ctx context.Context, content []byte) (*google.Credentials, error) {
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(content, &file) != nil {
		return nil, errors.New("the credentials are not a JSON object")
	}
	return google.CredentialsFromJSONWithType(ctx, content, file.Type, scope)
}

func (a *account) token(service *backend.Service) (*oauth2.Token, error) {
	token, err := a.tokens.Token()
	if err != nil {
		return nil, diag.Newf("cannot log in to %s", service.Name).WithDetail(err.Error()).WithHint(credentialsHint)
	}
	return token, nil
}

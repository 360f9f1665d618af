package vault

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/proc/retry"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	// Enough for the refs that are opened at once to keep their connections.
	idleConnections = 32
	// Under a rate limit the library's attempts start again so often, since every ref of a run competes for the quota.
	rateLimitRounds = 8
)

// A client is logged in to one server.
type client struct {
	api         *api.Client
	service     *backend.Service
	credentials []string // to hide from the server's messages
	ownsToken   bool     // it was issued to this run

	mounts  mounts
	secrets once.Map[string, content] // by path
}

func connect(ctx context.Context, env backend.Env, target connection) (*client, error) {
	name := "Vault at " + withoutPassword(target.addr)
	library, err := newLibraryClient(env, target)
	if err != nil {
		reason := err.Error()
		if holdsKey(reason) {
			reason = "a VAULT_* variable holds a private key, not a path"
		}
		return nil, diag.Newf("cannot set up the connection to %s: %s", name, reason).
			WithHint("check cacert, capath, client_cert and client_key, and the VAULT_* variables")
	}
	c := &client{api: library, mounts: mounts{turn: make(proc.Gate, 1)}, service: &backend.Service{
		Env: env, Name: name, Check: "check the address (addr or VAULT_ADDR) and the network", Timeout: backend.DefaultTimeout,
	}}
	_, err = c.service.Call(ctx, func(ctx context.Context) ([]byte, error) { return nil, c.logIn(ctx, target) })
	return c, err
}

// newLibraryClient replaces what the library took from the environment by the ref's own settings.
func newLibraryClient(env backend.Env, target connection) (*api.Client, error) {
	config := api.DefaultConfig()
	if config.Error != nil {
		return nil, config.Error
	}
	config.Address, config.AgentAddress, config.Timeout = target.addr, "", 0
	config.CheckRetry, config.MinRetryWait, config.MaxRetryWait = api.DefaultRetryPolicy, 200*time.Millisecond, 400*time.Millisecond
	transport := config.HttpClient.Transport.(*http.Transport)
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: transport.TLSClientConfig.NextProtos}
	err := config.ConfigureTLS(&api.TLSConfig{
		CACert: target.caCert, CAPath: target.caPath, ClientCert: target.clientCert, ClientKey: target.clientKey,
		CACertBytes: []byte(env.Get(api.EnvVaultCACertBytes)), Insecure: target.skipVerify, TLSServerName: env.Get(api.EnvVaultTLSServerName),
	})
	if err != nil {
		return nil, err
	}
	library, err := api.NewClient(config)
	if err != nil {
		return nil, err
	}
	library.ClearToken()
	library.SetNamespace(target.namespace)
	library.SetWrappingLookupFunc(func(string, string) string { return "" })
	return library, nil
}

// send calls request again while the rate limit refuses it. Within a call the library retries, and obeys Retry-After.
func (c *client) send(ctx context.Context, request func() (*api.Response, error)) (response *api.Response, err error) {
	ended := retry.Do(ctx, rateLimitRounds, backend.FirstPause, func() (bool, time.Duration) {
		response, err = request() // the library has read the body of a refusal
		return status(err) == http.StatusTooManyRequests && c.service.Env.Get(api.EnvVaultMaxRetries) == "", 0
	})
	return response, cmp.Or(ended, err)
}

// status returns the HTTP status of a refusal, or 0.
func status(err error) int {
	if refusal, ok := errors.AsType[*api.ResponseError](err); ok {
		return refusal.StatusCode
	}
	return 0
}

// get decodes the reply into result. A path that does not exist leaves what the reply has, and is no error.
func (c *client) get(ctx context.Context, path string, result any) error {
	response, err := c.send(ctx, func() (*api.Response, error) { return c.api.Logical().ReadRawWithContext(ctx, path) })
	if refusal, ok := errors.AsType[*api.ResponseError](err); ok && refusal.StatusCode == http.StatusNotFound && !refusal.RawError {
		err = nil
	}
	return decode(response, err, result)
}

// put sends request as JSON, and decodes the reply into result unless that is nil.
func (c *client) put(ctx context.Context, path string, request, result any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	response, err := c.send(ctx, func() (*api.Response, error) { return c.api.Logical().WriteRawWithContext(ctx, path, body) })
	return decode(response, err, result)
}

func decode(response *api.Response, err error, result any) error {
	if response == nil {
		return err
	}
	defer response.Body.Close()
	if err != nil {
		return err
	}
	// The library takes a redirect that it did not follow for a success.
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusNotFound {
		return backend.ErrReply
	}
	if result != nil && json.NewDecoder(response.Body).Decode(result) != nil {
		return backend.ErrReply
	}
	return nil
}

// failure describes an error from get or put. secret is what the request held, if anything.
func (c *client) failure(err error, action, hint string, secret []byte) *diag.Diagnostic {
	refusal, ok := errors.AsType[*api.ResponseError](err)
	if !ok {
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return c.service.Unreachable(err).WithHint("set VAULT_CACERT to the certificate of the server's CA, or VAULT_SKIP_VERIFY=true to do without the check")
		}
		return c.service.Unreachable(err)
	}
	said := ""
	if !refusal.RawError { // a proxy's page is left out
		said = redact.Hide(strings.Join(refusal.Errors, "\n"), append([]string{string(secret)}, c.credentials...)...)
	}
	switch {
	case refusal.StatusCode == http.StatusForbidden && strings.Contains(said, "invalid token"):
		action, hint = "accept your login", "check that the token is valid and has not expired; "+tokenHint
	case refusal.StatusCode == http.StatusForbidden && strings.Contains(said, "preflight"): // Vault does not tell which mounts exist
		hint = "check that the mount exists, and that the token's policies allow it"
	case refusal.StatusCode == http.StatusForbidden && c.api.Token() != "":
		hint = "check that the token is valid and has not expired, and that its policies allow this path"
	case refusal.StatusCode == http.StatusServiceUnavailable:
		hint = "check whether Vault is sealed, with: vault status"
	case refusal.StatusCode == http.StatusTooManyRequests:
		hint = "check the server's rate limit quotas; VAULT_RATE_LIMIT slows purser down"
	case refusal.StatusCode == http.StatusBadGateway || refusal.StatusCode == http.StatusGatewayTimeout:
		return c.service.Unreachable(errors.New("a proxy answered " + backend.Status(refusal.StatusCode)))
	}
	return diag.Newf("%s refused to %s: %s", c.service.Name, action, backend.Status(refusal.StatusCode)).
		WithDetail(strings.TrimSpace(said)).WithHint(hint)
}

package vault

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// Enough for the refs that are opened at once to keep their connections.
const idleConnections = 32

// A connection is everything that makes one client differ from another.
type connection struct {
	addr, namespace, auth                 string
	caCert, caPath, clientCert, clientKey string
	skipVerify                            bool
}

func (e engine) connection(p params) (connection, error) {
	where := "parameters.kapitan.secrets." + e.typeName
	c := connection{
		addr: strings.TrimRight(p.text("addr"), "/"), namespace: p.text("namespace"), auth: p.text("auth"),
		caCert: e.env.Path(p.text("cacert")), caPath: e.env.Path(p.text("capath")),
		clientCert: e.env.Path(p.text("client_cert")), clientKey: e.env.Path(p.text("client_key")),
		skipVerify: p["skip_verify"].Bool(),
	}
	methods := []string{"token", "userpass", "ldap", "approle", "github"}
	switch address, err := url.Parse(c.addr); {
	case c.auth == "":
		return c, backend.Errorf("no Vault login method is set").WithHint("set auth in " + where + ", or pass --vault-auth to purser refs")
	case !slices.Contains(methods, c.auth):
		return c, invalid(p["auth"], "unknown Vault login method %q", c.auth).
			WithHint(cmp.Or(suggest.Hint(c.auth, methods), "use one of "+strings.Join(methods, ", ")))
	case c.addr == "":
		return c, backend.Errorf("no Vault address is set").WithHint("set VAULT_ADDR, or addr in " + where)
	case err != nil || !slices.Contains([]string{"https", "http", "unix"}, address.Scheme):
		return c, invalid(p["addr"], "the Vault address is not a URL").WithHint("write it as https://vault.example.com:8200")
	}
	return c, nil
}

// A client is logged in to one server.
type client struct {
	api         *api.Client
	service     *backend.Service
	credentials []string // to hide from the server's messages
}

func connect(ctx context.Context, env backend.Env, target connection) (*client, error) {
	name := "Vault at " + withoutPassword(target.addr)
	library, err := newLibraryClient(env, target)
	if err != nil {
		reason := err.Error()
		if holdsKey(reason) {
			reason = "a VAULT_* variable holds a private key, not a path"
		}
		return nil, backend.Errorf("cannot set up the connection to %s: %s", name, reason).
			WithHint("check cacert, capath, client_cert and client_key, and the VAULT_* variables")
	}
	c := &client{api: library, service: &backend.Service{
		Env: env, Name: name, Check: "check the address (addr or VAULT_ADDR) and the network", Timeout: backend.DefaultTimeout,
	}}
	_, err = c.service.Call(ctx, func(ctx context.Context) ([]byte, error) { return nil, c.logIn(ctx, target.auth) })
	return c, err
}

// newLibraryClient replaces what the library took from the environment by the ref's own settings.
func newLibraryClient(env backend.Env, target connection) (*api.Client, error) {
	config := api.DefaultConfig()
	if config.Error != nil {
		return nil, config.Error
	}
	config.Address, config.AgentAddress, config.Timeout = target.addr, "", 0
	config.CheckRetry, config.MinRetryWait, config.MaxRetryWait = isTransient, 200*time.Millisecond, 400*time.Millisecond
	transport := config.HttpClient.Transport.(*http.Transport)
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: transport.TLSClientConfig.NextProtos}
	err := config.ConfigureTLS(&api.TLSConfig{
		CACert: target.caCert, CAPath: target.caPath, ClientCert: target.clientCert, ClientKey: target.clientKey,
		Insecure: target.skipVerify, TLSServerName: env.Get(api.EnvVaultTLSServerName),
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

// isTransient accepts the statuses for which Vault's API reference says to try again, and its rate limit.
func isTransient(_ context.Context, response *http.Response, _ error) (bool, error) {
	return response != nil && slices.Contains([]int{
		http.StatusPreconditionFailed, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable,
	}, response.StatusCode), nil
}

func withoutPassword(addr string) string {
	if address, err := url.Parse(addr); err == nil && address.User != nil {
		return address.Redacted()
	}
	return addr
}

// get decodes the reply into result. A path that does not exist leaves what the reply has, and is no error.
func (c *client) get(ctx context.Context, path string, result any) error {
	response, err := c.api.Logical().ReadRawWithContext(ctx, path)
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
	response, err := c.api.Logical().WriteRawWithContext(ctx, path, body)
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
			return c.service.Unreachable(err).WithHint("set VAULT_CACERT to the certificate of the server's CA; an embedded tag's own TLS settings are ignored")
		}
		return c.service.Unreachable(err)
	}
	said := ""
	if !refusal.RawError { // a proxy's page is left out
		said = redact.Hide(strings.Join(refusal.Errors, "\n"), append([]string{string(secret)}, c.credentials...)...)
	}
	switch {
	case refusal.StatusCode == http.StatusForbidden && c.api.Token() != "":
		hint = "check that the token is valid and has not expired, and that its policies allow this path"
	case refusal.StatusCode == http.StatusServiceUnavailable:
		hint = "check whether Vault is sealed, with: vault status"
	}
	return backend.Errorf("%s refused to %s: %d %s", c.service.Name, action, refusal.StatusCode, http.StatusText(refusal.StatusCode)).
		WithDetail(strings.TrimSpace(said)).WithHint(hint)
}

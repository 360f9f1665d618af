// Package azkms encrypts refs with a key in Azure Key Vault.
package azkms

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azkeys"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
)

// RSA-OAEP-256 fits this many bytes under a 4096-bit key, the largest that Key Vault has.
const limit = 446

// Options replace parts of the SDK. The zero Options are its defaults: the process's
// DefaultAzureCredential, and retries of what Azure marks as transient.
type Options struct {
	Credential azcore.TokenCredential
	Client     policy.ClientOptions
}

// New returns the azkms backend.
func New(env backend.Env, o Options) *kms.Backend {
	service := &backend.Service{Env: env, Name: "Azure Key Vault", Check: "check the network and the vault's name in the key", Timeout: backend.DefaultTimeout}
	c := &cipher{service: service, options: o.Client, credential: &credential{source: o.Credential}}
	return &kms.Backend{Type: "azkms", Limit: limit, Service: service, Cipher: c, MockHoldsValue: true}
}

type cipher struct {
	service    *backend.Service
	options    policy.ClientOptions
	credential *credential
	clients    backend.Lazy[string, *azkeys.Client] // by host
}

func (c *cipher) Encrypt(ctx context.Context, name string, plaintext []byte) ([]byte, error) {
	key, err := parseKey(name)
	if err != nil {
		return nil, err
	}
	if key.version == "" {
		return nil, backend.Errorf("the Azure Key Vault key %s has no version, so the ref could not be opened after a rotation", name).WithHint(keyHint)
	}
	client, err := c.client(ctx, key.host)
	if err != nil {
		return nil, err
	}
	reply, err := client.Encrypt(ctx, key.name, key.version, parameters(plaintext), nil)
	if err != nil {
		return nil, c.failure(err, "encrypt with "+name, plaintext)
	}
	return c.result(reply.KeyOperationResult)
}

func (c *cipher) Decrypt(ctx context.Context, named kms.Key, ciphertext []byte) ([]byte, error) {
	key, err := parseKey(named.Name)
	if err != nil {
		return nil, err
	}
	if named.Embedded && !key.inAzure() {
		return nil, backend.Errorf("an embedded tag names %s, which is not an Azure Key Vault host", key.host).
			WithHint("a manifest may not choose who receives your token; reveal this secret from its ref file")
	}
	client, err := c.client(ctx, key.host)
	if err != nil {
		return nil, err
	}
	reply, err := client.Decrypt(ctx, key.name, key.version, parameters(ciphertext), nil)
	if err != nil {
		return nil, c.failure(err, "decrypt with "+named.Name, nil)
	}
	return c.result(reply.KeyOperationResult)
}

func (c *cipher) Forget() {
	c.clients.Forget()
	c.credential.chain.Forget()
	c.credential.tokens.Forget()
}

func parameters(data []byte) azkeys.KeyOperationParameters {
	return azkeys.KeyOperationParameters{Algorithm: new(azkeys.EncryptionAlgorithmRSAOAEP256), Value: data}
}

func (c *cipher) result(reply azkeys.KeyOperationResult) ([]byte, error) {
	if reply.KID == nil {
		return nil, c.service.Unreachable(backend.ErrReply)
	}
	return reply.Result, nil
}

func (c *cipher) client(ctx context.Context, host string) (*azkeys.Client, error) {
	return c.clients.Get(ctx, host, func() (*azkeys.Client, error) {
		return azkeys.NewClient("https://"+host, c.credential, &azkeys.ClientOptions{ClientOptions: c.options})
	})
}

func (c *cipher) failure(err error, action string, plaintext []byte) error {
	if login, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return login
	}
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return c.service.Unreachable(err)
	}
	var reply struct{ Error struct{ Message string } }
	if body, err := runtime.Payload(refusal.RawResponse); err == nil {
		_ = json.Unmarshal(body, &reply) // a proxy's page is left out
	}
	return backend.Errorf("%s refused to %s: %d %s", c.service.Name, action, refusal.StatusCode, http.StatusText(refusal.StatusCode)).
		WithDetail(redact.Hide(reply.Error.Message, string(plaintext))).WithHint(hint(refusal.StatusCode))
}

func hint(status int) string {
	switch status {
	case http.StatusBadRequest:
		return "check that this is the ref's key; a 2048-bit key encrypts at most 190 bytes, a 3072-bit key 318 and a 4096-bit key 446"
	case http.StatusUnauthorized:
		return credentialsHint
	case http.StatusForbidden:
		return "check that the key is enabled, and that you may encrypt and decrypt with it (the role Key Vault Crypto User)"
	case http.StatusNotFound:
		return "check the key's name and version"
	}
	return "check the vault's limits and the service's status, and try again"
}

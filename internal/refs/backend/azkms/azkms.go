// Package azkms encrypts refs with a key in Azure Key Vault.
package azkms

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azkeys"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/azureapi"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/pkg/diag"
)

// RSA-OAEP-256 fits this many bytes under a 4096-bit key, the largest that Key Vault has.
const limit = 446

// New returns the azkms backend.
func New(env backend.Env, login *azureapi.Login) *kms.Backend {
	service := azureapi.NewService(env)
	return &kms.Backend{Type: "azkms", Limit: limit, Service: service, Cipher: &cipher{service: service, login: login}}
}

type cipher struct {
	service *backend.Service
	login   *azureapi.Login
	clients once.Map[string, *azkeys.Client] // by host
}

func (c *cipher) Encrypt(ctx context.Context, name string, plaintext []byte) ([]byte, error) {
	key, err := parseKey(name)
	if err != nil {
		return nil, err
	}
	if key.version == "" {
		return nil, diag.Newf("the Azure Key Vault key %s has no version, so the ref could not be opened after a rotation", name).WithHint(keyHint)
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
	if named.Embedded && !azureapi.IsVault(key.host) {
		return nil, diag.Newf("an embedded tag names %s, which is not an Azure Key Vault host", key.host).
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
	c.login.Forget()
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
		return azkeys.NewClient("https://"+host, c.login, &azkeys.ClientOptions{ClientOptions: c.login.Options})
	})
}

func (c *cipher) failure(err error, action string, plaintext []byte) error {
	return azureapi.Failure(c.service, err, action, map[int]string{
		http.StatusBadRequest: "check that this is the ref's key; a 2048-bit key encrypts at most 190 bytes, a 3072-bit key 318 and a 4096-bit key 446",
		http.StatusForbidden:  "check that the key is enabled, and that you may encrypt and decrypt with it (the role Key Vault Crypto User)",
		http.StatusNotFound:   "check the key's name and version",
	}, plaintext)
}

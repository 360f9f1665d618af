// Package azkv reads secrets from Azure Key Vault.
package azkv

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/azureapi"
	"github.com/purser-dev/purser/pkg/diag"
)

// Store serves azkv refs.
type Store struct {
	service *backend.Service
	login   *azureapi.Login
	clients once.Map[string, *azsecrets.Client] // by host
}

// New returns the azkv store.
func New(env backend.Env, login *azureapi.Login) *Store {
	return &Store{service: azureapi.NewService(env), login: login}
}

// Get returns the secret at VAULT/SECRET[/VERSION]. A tag may come from a manifest, so VAULT must be in Azure.
func (s *Store) Get(ctx context.Context, path string) ([]byte, error) {
	host, secret, _ := strings.Cut(path, "/")
	name, version, pinned := strings.Cut(secret, "/")
	if !strings.Contains(host, ".") {
		host += ".vault.azure.net"
	}
	if !azureapi.IsVault(host) || !backend.IsName(name, "-") || pinned && !backend.IsName(version, "") {
		return nil, diag.Newf("%q is not the name of a secret in %s", path, s.service.Name).
			WithHint("write VAULT/SECRET[/VERSION]; VAULT is the vault's name, or its host in one of Azure's clouds")
	}
	client, err := s.clients.Get(ctx, host, func() (*azsecrets.Client, error) {
		return azsecrets.NewClient("https://"+host, s.login, &azsecrets.ClientOptions{ClientOptions: s.login.Options})
	})
	if err != nil {
		return nil, err
	}
	return s.service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		reply, err := client.GetSecret(ctx, name, version, nil)
		switch refusal, refused := errors.AsType[*azcore.ResponseError](err); {
		case refused && refusal.ErrorCode == "SecretNotFound":
			return nil, backend.NotFound("%s has no secret %s at %s", s.service.Name, secret, host).WithHint("check the name, and that it was not deleted")
		case err != nil:
			return nil, azureapi.Failure(s.service, err, "read "+path, map[int]string{
				http.StatusForbidden: "check that the secret is enabled, and that you may get it (the role Key Vault Secrets User)",
			}, nil)
		case reply.Value == nil:
			return nil, s.service.Unreachable(backend.ErrReply)
		}
		return []byte(*reply.Value), nil
	})
}

// Forget makes the next run log in again.
func (s *Store) Forget() {
	s.service.Forget()
	s.login.Forget()
	s.clients.Forget()
}

// Package vaultstore reads secrets that are already in one of Vault's key-value engines.
package vaultstore

import (
	"context"
	"encoding/json"

	"github.com/purser-dev/purser/internal/refs/backend/vault"
)

// Store serves vault refs, whose path is MOUNT/PATH. The VAULT_* variables name the server and the login.
type Store struct{ kv *vault.KV }

// New returns the vault store, which shares its logins with kv.
func New(kv *vault.KV) Store { return Store{kv} }

// Get returns the latest version of a secret, as a JSON object.
func (s Store) Get(ctx context.Context, path string) ([]byte, error) {
	keys, err := s.kv.Lookup(ctx, path)
	if err != nil {
		return nil, err
	}
	return json.Marshal(keys)
}

// Forget makes the next run log in and read again.
func (s Store) Forget() { s.kv.Forget() }

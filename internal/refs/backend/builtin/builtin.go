// Package builtin is the list of the backends that come with purser.
package builtin

import (
	"errors"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/age"
	"github.com/purser-dev/purser/internal/refs/backend/awskms"
	"github.com/purser-dev/purser/internal/refs/backend/azkms"
	"github.com/purser-dev/purser/internal/refs/backend/gkms"
	"github.com/purser-dev/purser/internal/refs/backend/gpg"
	"github.com/purser-dev/purser/internal/refs/backend/plugin"
	"github.com/purser-dev/purser/internal/refs/backend/vault"
	"github.com/purser-dev/purser/pkg/refs"
)

// Register adds them, and plugins, to a registry. None does any work until a ref needs it.
func Register(registry *refs.Registry, env backend.Env) error {
	kv, transit := vault.New(env)
	registry.SetFallback(plugin.Finder(env))
	return errors.Join(
		registry.Register("gpg", gpg.New(env)),
		registry.Register("age", age.New(env)),
		registry.Register("vaultkv", kv),
		registry.Register("vaulttransit", transit),
		registry.Register("awskms", awskms.New(env)),
		registry.Register("gkms", gkms.New(env)),
		registry.Register("azkms", azkms.New(env, azkms.Options{})),
	)
}

// Package builtin is the list of the backends that come with purser.
package builtin

import (
	"errors"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/age"
	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/internal/refs/backend/awskms"
	"github.com/purser-dev/purser/internal/refs/backend/awssm"
	"github.com/purser-dev/purser/internal/refs/backend/awsssm"
	"github.com/purser-dev/purser/internal/refs/backend/azkms"
	"github.com/purser-dev/purser/internal/refs/backend/azkv"
	"github.com/purser-dev/purser/internal/refs/backend/azureapi"
	"github.com/purser-dev/purser/internal/refs/backend/gkms"
	"github.com/purser-dev/purser/internal/refs/backend/googleapi"
	"github.com/purser-dev/purser/internal/refs/backend/gpg"
	"github.com/purser-dev/purser/internal/refs/backend/gsm"
	"github.com/purser-dev/purser/internal/refs/backend/plugin"
	"github.com/purser-dev/purser/internal/refs/backend/sops"
	"github.com/purser-dev/purser/internal/refs/backend/vault"
	"github.com/purser-dev/purser/internal/refs/backend/vaultstore"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

// Register adds them, and plugins, to a registry. None does any work until a ref needs it.
func Register(registry *reftypes.Registry, env backend.Env) error {
	kv, transit := vault.New(env)
	aws, google, azure := new(awsapi.Login), new(googleapi.Login), new(azureapi.Login)
	registry.SetFallback(plugin.Finder(env))
	return errors.Join(
		registry.Register("gpg", gpg.New(env)),
		registry.Register("age", age.New(env)),
		registry.Register("vaultkv", kv),
		registry.Register("vaulttransit", transit),
		registry.Register("awskms", awskms.New(env, aws)),
		registry.Register("gkms", gkms.New(env, google)),
		registry.Register("azkms", azkms.New(env, azure)),

		registry.RegisterKeeper("vault", vaultstore.New(kv)),
		registry.RegisterKeeper("sops", sops.New(env)),
		registry.RegisterKeeper("awssm", awssm.New(env, aws)),
		registry.RegisterKeeper("awsssm", awsssm.New(env, aws)),
		registry.RegisterKeeper("gsm", gsm.New(env, google)),
		registry.RegisterKeeper("azkv", azkv.New(env, azure)),
	)
}

// Package vault keeps refs in HashiCorp Vault's key-value engine, or encrypts them with its transit engine.
package vault

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the vaultkv and vaulttransit backends, which share their logins.
func New(env backend.Env) (*KV, *Transit) {
	shared := new(clients)
	return &KV{engine: engine{kind{"vaultkv", "secret", []string{version2, version1}}, env, shared}},
		&Transit{engine{kind{"vaulttransit", "transit", []string{"transit"}}, env, shared}}
}

// engine is what both backends do with their settings.
type engine struct {
	kind
	env backend.Env
	*clients
}

// draftParams returns the settings that a new ref stores: the inventory's, and nothing from the writer's environment.
func (e engine) draftParams(settings value.Value) (params, error) {
	p, err := e.parse(settings)
	if p["skip_verify"].IsNull() {
		delete(p, "skip_verify")
	}
	return p, err
}

// storedParams returns a record's settings, without the skip_verify that Kapitan stores by default.
func (e engine) storedParams(record refs.Record) (params, error) {
	p, err := e.parse(record.Fields.Get(paramsField))
	if p["skip_verify"].Bool() && !isChosen(record, "skip_verify") {
		delete(p, "skip_verify")
	}
	return p, err
}

// Traits name the variables from which an embedded ref takes its unset settings.
func (engine) Traits() (traits refs.Traits) {
	for _, key := range connectionKeys() {
		traits.Variables = append(traits.Variables, variable(key))
	}
	return traits
}

// TakeKeys sets the login method, and the place in Vault.
func (engine) TakeKeys(draft *refs.Draft, keys refs.Keys) *diag.Diagnostic {
	if keys.VaultAuth != "" {
		draft.Settings = draft.Settings.With("auth", value.NewString(keys.VaultAuth))
	}
	draft.Location = []string{keys.VaultMount, keys.VaultPath, keys.VaultKey}
	return nil
}

// Embed returns vault_params as Kapitan embeds them: complete, in order and by their short names.
func (e engine) Embed(_ context.Context, record refs.Record) (value.Value, error) {
	p, err := e.parse(record.Fields.Get(paramsField))
	if err != nil {
		return value.Value{}, err
	}
	if err := p.fill(e.env, p.absent); err != nil {
		return value.Value{}, err
	}
	if p.absent("skip_verify") {
		p["skip_verify"] = value.NewBool(true) // Kapitan's bytes; a reader ignores it
	}
	return value.NewMap(value.Field(paramsField, p.mapping())), nil
}

// call runs one operation on the server that p names, logged in and within the time-out.
func (e engine) call(ctx context.Context, p params, operation func(context.Context, *client) ([]byte, error)) ([]byte, error) {
	target, err := e.connection(p)
	if err != nil {
		return nil, err
	}
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	c, err := e.connected(ctx, e.env, target)
	if err != nil {
		return nil, err
	}
	return c.service.Call(ctx, func(ctx context.Context) ([]byte, error) { return operation(ctx, c) })
}

// apiPath joins the parts of a request's path. It refuses one that leads out of the
// secret engines, where a ref could read the user's token as if it were a secret.
func apiPath(parts ...string) (string, error) {
	segments := strings.FieldsFunc(strings.Join(parts, "/"), func(r rune) bool { return r == '/' })
	path := strings.Join(segments, "/")
	for i, segment := range segments {
		reserved := i == 0 && (segment == "auth" || segment == "sys" || segment == "identity")
		if reserved || segment == "." || segment == ".." || strings.HasSuffix(path, "auth/token/lookup-self") {
			return "", diag.Newf("%s is not a path in a Vault secret engine", path).WithHint("check the ref's mount and path")
		}
	}
	return path, nil
}

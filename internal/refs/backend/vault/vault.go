// Package vault keeps refs in HashiCorp Vault's key-value engine, or encrypts them with its transit engine.
package vault

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the vaultkv and vaulttransit backends, which share their logins.
func New(env backend.Env) (*KV, *Transit) {
	clients := new(backend.Lazy[connection, *client])
	return &KV{engine: engine{kind{"vaultkv", "secret", []string{"kv-v2", "kv"}}, env, clients}},
		&Transit{engine{kind{"vaulttransit", "transit", []string{"transit"}}, env, clients}}
}

// engine is what both backends do with their settings.
type engine struct {
	kind
	env     backend.Env
	clients *backend.Lazy[connection, *client]
}

// draftParams returns the settings with which a new ref is written and later read.
func (e engine) draftParams(settings value.Value) (params, error) {
	p, err := e.parse(settings)
	if err != nil {
		return nil, err
	}
	// The inventory shows Kapitan's default, true. Only a value that stands in a file is the user's choice.
	if skip := p["skip_verify"]; skip.IsNull() || skip.Bool() && skip.Pos().File == "" {
		delete(p, "skip_verify")
	}
	return p, p.fill(e.env, p.unset)
}

// recordParams returns the settings with which a ref is read.
func (e engine) recordParams(record refs.Record) (params, error) {
	p, err := e.parse(record.Fields.Get(paramsField))
	if err != nil {
		return nil, err
	}
	if record.Embedded {
		if err := e.distrust(p); err != nil {
			return nil, err
		}
	}
	return p, p.fill(e.env, p.unset)
}

// distrust leaves the environment to say who receives credentials, and over what kind of connection.
func (e engine) distrust(p params) error {
	pinned := []string{"addr"}
	if p.text("auth") != "token" { // each namespace has its own login methods, which may pass a password on
		pinned = append(pinned, "namespace")
	}
	for _, key := range pinned {
		if named := p.text(key); named != "" && strings.TrimRight(named, "/") != strings.TrimRight(e.env.Get(variable(key)), "/") {
			return backend.Errorf("the embedded tag has the Vault %s %q, and %s does not", key, withoutPassword(named), variable(key)).
				WithHint("a manifest may not choose who receives your credentials; if you trust it, set " + variable(key) + " to that")
		}
	}
	for _, key := range []string{"skip_verify", "client_key", "client_cert", "cacert", "capath"} {
		delete(p, key)
	}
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
		p["skip_verify"] = value.NewBool(true) // Kapitan's bytes; distrust ignores it
	}
	return value.NewMap(value.Field(paramsField, p.mapping())), nil
}

// Forget makes the next run log in again.
func (e engine) Forget() { e.clients.Forget() }

// call runs one operation on the server that p names, logged in and within the time-out.
func (e engine) call(ctx context.Context, p params, operation func(context.Context, *client) ([]byte, error)) ([]byte, error) {
	target, err := e.connection(p)
	if err != nil {
		return nil, err
	}
	c, err := e.clients.Get(ctx, target, func() (*client, error) { return connect(ctx, e.env, target) })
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
			return "", backend.Errorf("%s is not a path in a Vault secret engine", path).WithHint("check the ref's mount and path")
		}
	}
	return path, nil
}

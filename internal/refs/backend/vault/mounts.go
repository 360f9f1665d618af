package vault

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A mount is what Vault says of the engine that serves a path. The zero mount is one that it does not tell of.
type mount struct {
	Path    string // ends in a slash
	Type    string
	Options struct{ Version string }
}

// engine returns the mount's version as a setting, or "" if it is not a key-value engine.
func (m mount) engine() string {
	switch {
	case m.Type != "kv" && m.Type != "generic":
		return ""
	case m.Options.Version == "2":
		return version2
	}
	return version1
}

// mounts are those that a client has asked for.
type mounts struct {
	turn  proc.Gate
	known []mount
}

// mountOf asks as Vault's own program does, which any token may do for a mount that it can use.
func (c *client) mountOf(ctx context.Context, path string) (mount, error) {
	if err := c.mounts.turn.Enter(ctx); err != nil {
		return mount{}, err
	}
	defer c.mounts.turn.Leave()
	for _, m := range c.mounts.known {
		if strings.HasPrefix(path+"/", m.Path) {
			return m, nil
		}
	}
	var reply struct{ Data mount }
	if err := c.get(ctx, "sys/internal/ui/mounts/"+path, &reply); err != nil {
		return mount{}, err
	}
	// The reply leaves out a namespace at the start of path.
	m := reply.Data
	namespace, _, found := strings.Cut("/"+path+"/", "/"+m.Path)
	if m.Path == "" || !found {
		return mount{}, nil
	}
	m.Path = strings.TrimPrefix(namespace+"/"+m.Path, "/")
	c.mounts.known = append(c.mounts.known, m)
	return m, nil
}

// secretToWrite corrects the engine in a new ref's settings to the version that its mount has.
func (c *client) secretToWrite(ctx context.Context, at place) (secret, error) {
	path, err := apiPath(at.text("mount"), at.path)
	if err != nil {
		return secret{}, err
	}
	m, err := c.mountOf(ctx, path)
	if err != nil && status(err) != http.StatusForbidden { // a proxy may hide sys/, and the read says more of any other cause
		return secret{}, c.failure(err, "find the mount of "+path, engineHint, nil)
	}
	if engine := m.engine(); engine != "" {
		at.params["engine"] = value.NewString(engine)
	}
	return newSecret(at.text("mount"), at.path, at.text("engine"))
}

// Lookup returns the keys of the secret at MOUNT/PATH, on the server that the environment names.
// It reads no other kind of engine, in which a read may issue credentials.
func (k *KV) Lookup(ctx context.Context, path string) (keys map[string]json.RawMessage, err error) {
	if path, err = apiPath(path); err != nil {
		return nil, err
	}
	_, err = k.call(ctx, params{"auth": value.NewString("token")}, func(ctx context.Context, c *client) ([]byte, error) {
		m, err := c.mountOf(ctx, path)
		if err != nil {
			return nil, c.failure(err, "read "+path, "check the mount", nil)
		}
		rest, below := strings.CutPrefix(path, m.Path)
		if m.engine() == "" || !below {
			return nil, diag.Newf("%s is not a secret in a key-value engine of %s", path, c.service.Name).WithHint("write MOUNT/PATH")
		}
		source, err := newSecret(m.Path, rest, m.engine())
		if err != nil {
			return nil, err
		}
		if keys, err = source.readOnce(ctx, c); err == nil && keys == nil {
			err = backend.NotFound("%s has no secret %s", c.service.Name, path).
				WithHint("write the path as for vault kv get, and check that its latest version is not deleted")
		}
		return nil, err
	})
	return keys, err
}

package vault

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/purser-dev/purser/internal/proc/retry"
)

const (
	version1, version2 = "kv", "kv-v2"

	engineHint = "check the mount, the path, and that engine (kv or kv-v2) is the mount's version"

	// Writers that collide wait a random part of this, so that one of them wins.
	longestCollisionPause = 50 * time.Millisecond
)

// content holds a secret's keys. Values stay undecoded, so that the others go back exactly as they came.
type content map[string]json.RawMessage

// text returns a key's value, or "" if it has none. A value that is not a string gives its JSON text.
func (keys content) text(key string) (text string) {
	if json.Unmarshal(keys[key], &text) != nil {
		return string(keys[key])
	}
	return text
}

// A secret is one path in a key-value engine.
type secret struct {
	path      string
	versioned bool
}

func newSecret(mount, path, engine string) (s secret, err error) {
	if s.versioned = engine == version2; s.versioned {
		path = "data/" + path
	}
	s.path, err = apiPath(mount, path)
	return s, err
}

// readOnce is read, shared by all the refs of a run.
func (s secret) readOnce(ctx context.Context, c *client) (content, error) {
	return c.secrets.Get(ctx, s.path, func() (content, error) {
		keys, _, err := s.read(ctx, c)
		return keys, err
	})
}

// read returns nil keys if the secret does not exist. A deleted secret still has its version.
func (s secret) read(ctx context.Context, c *client) (keys content, version int, err error) {
	var v1 struct{ Data content }
	var v2 struct {
		Data struct {
			Data     content
			Metadata struct{ Version int }
		}
	}
	if s.versioned {
		err = c.get(ctx, s.path, &v2)
		keys, version = v2.Data.Data, v2.Data.Metadata.Version
	} else {
		err = c.get(ctx, s.path, &v1)
		keys = v1.Data
	}
	if err != nil {
		return nil, 0, c.failure(err, "read "+s.path, engineHint, nil)
	}
	return keys, version, nil
}

// set gives one key a value, unless it has one and replace is false, and returns the secret's keys.
// If another writer came between its read and its write, it starts again.
func (s secret) set(ctx context.Context, c *client, key, text string, replace bool) (content, error) {
	for {
		keys, version, err := s.read(ctx, c)
		if err != nil || !replace && keys.text(key) != "" {
			return keys, err
		}
		if keys == nil {
			keys = content{}
		}
		if keys[key], err = json.Marshal(text); err != nil {
			return nil, err
		}
		var request any = keys
		if s.versioned {
			request = map[string]any{"data": keys, "options": map[string]int{"cas": version}}
		}
		if err = c.put(ctx, s.path, request, nil); err == nil {
			return keys, nil
		}
		if !collided(err) {
			return nil, c.failure(err, "write "+s.path, engineHint+"; Vault's storage also limits a secret's size", []byte(text))
		}
		if err := retry.Pause(ctx, rand.N(longestCollisionPause)); err != nil {
			return nil, err
		}
	}
}

func collided(err error) bool {
	refusal, ok := errors.AsType[*api.ResponseError](err)
	return ok && refusal.StatusCode == http.StatusBadRequest &&
		strings.Contains(strings.Join(refusal.Errors, " "), "check-and-set parameter did not match")
}

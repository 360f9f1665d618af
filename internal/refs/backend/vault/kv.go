package vault

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// KV stores vaultkv refs. The value is in Vault, and the record says where.
type KV struct {
	engine
	writers once.Map[[2]string, proc.Gate] // by server and secret
}

// A place is one key of a secret.
type place struct {
	params
	path, key string
	ownMount  bool // its mount is not its target's
}

func (at place) record(encoded bool) refs.Record {
	return at.params.record([]byte(at.path+":"+at.key), encoded, at.ownMount)
}

// Seal sets one key of a secret, and keeps its other keys. A generated value replaces no live one, unless it rotates it.
func (k *KV) Seal(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	at, err := k.draftPlace(draft)
	if err != nil {
		return refs.Record{}, err
	}
	// For this type alone, "encoding: base64" is undone on reveal. So --base64 must not
	// set it, and it can carry bytes that JSON cannot.
	text, encoded := string(draft.Value), draft.Base64 && draft.Generated
	if text == "" {
		return refs.Record{}, diag.Newf("an empty value in Vault counts as missing, so it was not written")
	}
	if !utf8.ValidString(text) {
		text, encoded = base64.StdEncoding.EncodeToString(draft.Value), true
	}
	stored, err := k.write(ctx, at, text, !draft.Generated || draft.Rotated)
	if err != nil {
		return refs.Record{}, err
	}
	return at.record(encoded && (stored == text || isEncodedText(stored))), nil
}

// isEncodedText reports whether a live value could have come from a generator that ends in base64.
func isEncodedText(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return err == nil && utf8.Valid(decoded)
}

// Adopt returns the record of a key that Vault already holds.
func (k *KV) Adopt(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	at, err := k.draftPlace(draft)
	if err != nil {
		return refs.Record{}, err
	}
	live, err := k.call(ctx, at.params, func(ctx context.Context, c *client) ([]byte, error) {
		source, err := c.secretToWrite(ctx, at)
		if err != nil {
			return nil, err
		}
		keys, _, err := source.read(ctx, c)
		if err == nil && keys.text(at.key) == "" {
			err = backend.NotFound("%s has no key %q in %s", c.service.Name, at.key, source.path).WithHint("check the mount, the path and the key")
		}
		return []byte(keys.text(at.key)), err
	})
	if err != nil {
		return refs.Record{}, err
	}
	return at.record(draft.Base64 && draft.Generated && isEncodedText(string(live))), nil
}

// draftPlace refuses a place that could be written but never revealed.
func (k *KV) draftPlace(draft refs.Draft) (place, error) {
	p, err := k.draftParams(draft.Settings)
	if err != nil {
		return place{}, err
	}
	var location [3]string
	copy(location[:], draft.Location)
	mount := cmp.Or(location[0], p.text("mount"))
	at := place{p, cmp.Or(location[1], draft.Path), location[2], mount != p.text("mount")}
	p["mount"] = value.NewString(mount)
	switch path, key, ok := splitPointer(at.path + ":" + at.key); {
	case at.key == "":
		return at, diag.Newf("no key in the Vault secret is named").
			WithHint("generate with ?{vaultkv:PATH:MOUNT:VAULT_PATH:KEY||…}, where only PATH and KEY are needed, or pass --vault-key to purser refs")
	case !ok || path != at.path || key != at.key:
		return at, diag.Newf("the Vault path %q and key %q cannot be stored in a ref", at.path, at.key).
			WithHint("leave out colons, and white space at either end")
	}
	return at, nil
}

// write returns what the key holds afterwards. It takes turns with this
// process's other writers, since version 1 of the engine has no check-and-set.
func (k *KV) write(ctx context.Context, at place, text string, replace bool) (string, error) {
	id := [2]string{k.effective(at.params, "addr"), path.Join(at.text("mount"), at.path)}
	turn := k.writers.Value(id, func() proc.Gate { return make(proc.Gate, 1) })
	if err := turn.Enter(ctx); err != nil {
		return "", err
	}
	defer turn.Leave()
	stored, err := k.call(ctx, at.params, func(ctx context.Context, c *client) ([]byte, error) {
		target, err := c.secretToWrite(ctx, at)
		if err != nil {
			return nil, err
		}
		keys, err := target.set(ctx, c, at.key, text, replace)
		if err == nil {
			c.secrets.Set(target.path, keys)
		}
		return []byte(keys.text(at.key)), err
	})
	return string(stored), err
}

// Open reads the key that a record names, from the latest version of its secret.
func (k *KV) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	p, err := k.recordParams(record)
	if err != nil {
		return nil, err
	}
	at, err := placeOf(record, p)
	if err != nil {
		return nil, err
	}
	source, err := newSecret(p.text("mount"), at.path, p.text("engine"))
	if err != nil {
		return nil, err
	}
	return k.call(ctx, p, func(ctx context.Context, c *client) ([]byte, error) {
		keys, err := source.readOnce(ctx, c)
		if err == nil && keys[at.key] == nil { // another process may have generated it since
			keys, _, err = source.read(ctx, c)
		}
		if err != nil {
			return nil, err
		}
		return pick(keys, at.key, record.Base64, source.path+" in "+c.service.Name)
	})
}

func placeOf(record refs.Record, p params) (place, error) {
	pointer, err := backend.Decode(record.Data)
	if err != nil {
		return place{}, err
	}
	path, key, ok := splitPointer(string(pointer))
	if !ok {
		return place{}, diag.Newf("its data is not the VAULT_PATH:KEY of a secret in Vault").WithHint(backend.DamagedHint)
	}
	return place{p, path, key, hasOwnMount(record)}, nil
}

// splitPointer reads VAULT_PATH:KEY, which old refs end with a newline.
func splitPointer(text string) (path, key string, ok bool) {
	text = strings.TrimSpace(text)
	path, key, _ = strings.Cut(text, ":")
	return path, key, strings.Count(text, ":") == 1 && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// pick returns one key's value.
func pick(keys content, key string, encoded bool, where string) ([]byte, error) {
	if keys == nil {
		return nil, diag.Newf("there is no secret %s", where).WithHint(engineHint)
	}
	if keys[key] == nil {
		return nil, diag.Newf("%s has no key %q", where, key).
			WithHint(cmp.Or(suggest.Hint(key, slices.Collect(maps.Keys(keys))), "store it with purser refs --write and --vault-key"))
	}
	text := keys.text(key)
	if text == "" {
		return nil, diag.Newf("the key %q of %s is empty", key, where)
	}
	if !encoded {
		return []byte(text), nil
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, diag.Newf("the key %q of %s is not base64", key, where).WithHint("the ref says encoding: base64; change that to original")
	}
	return decoded, nil
}

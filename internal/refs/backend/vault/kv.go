package vault

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// KV stores vaultkv refs. The value is in Vault, and the record says where.
type KV struct {
	engine
	writers backend.Lazy[[2]string, backend.Gate] // by server and secret
}

// Seal sets one key of a secret, and keeps its other keys.
func (k *KV) Seal(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	p, err := k.draftParams(draft.Settings)
	if err != nil {
		return refs.Record{}, err
	}
	var location [3]string
	copy(location[:], draft.Location)
	mount, path, key := cmp.Or(location[0], p.text("mount")), cmp.Or(location[1], draft.Path), location[2]
	p["mount"] = value.NewString(mount)
	if err := checkDraft(draft, path, key); err != nil {
		return refs.Record{}, err
	}
	target, err := newSecret(p, path)
	if err != nil {
		return refs.Record{}, err
	}
	record := backend.NewRecord(draft, []byte(path+":"+key), paramsField, p.mapping())
	text := string(draft.Value)
	// For this type alone, "encoding: base64" is undone on reveal. So --base64 must not
	// set it, and it can carry bytes that JSON cannot.
	record.Base64 = draft.Base64 && draft.Generated
	if !utf8.ValidString(text) {
		text, record.Base64 = base64.StdEncoding.EncodeToString(draft.Value), true
	}
	if err := k.write(ctx, p, target, key, text); err != nil {
		return refs.Record{}, err
	}
	return record, nil
}

// checkDraft refuses what could be written but never revealed.
func checkDraft(draft refs.Draft, path, key string) error {
	switch readPath, readKey, ok := splitPointer(path + ":" + key); {
	case key == "":
		return backend.Errorf("no key in the Vault secret is named").
			WithHint("generate with ?{vaultkv:PATH:MOUNT:VAULT_PATH:KEY||…}, where only PATH and KEY are needed, or pass --vault-key to purser refs")
	case !ok || readPath != path || readKey != key:
		return backend.Errorf("the Vault path %q and key %q cannot be stored in a ref", path, key).WithHint("leave out colons, and white space at either end")
	case len(draft.Value) == 0:
		return backend.Errorf("an empty value in Vault counts as missing, so it was not written")
	}
	return nil
}

// write takes turns with this process's other writers, since version 1 of the engine has no check-and-set.
func (k *KV) write(ctx context.Context, p params, target secret, key, text string) error {
	turn, err := k.writers.Get(ctx, [2]string{strings.TrimRight(p.text("addr"), "/"), target.path}, func() (backend.Gate, error) {
		return make(backend.Gate, 1), nil
	})
	if err != nil {
		return err
	}
	if err := turn.Enter(ctx); err != nil {
		return err
	}
	defer turn.Leave()
	_, err = k.call(ctx, p, func(ctx context.Context, c *client) ([]byte, error) { return nil, target.set(ctx, c, key, text) })
	return err
}

// Open reads the key that a record names, from the latest version of its secret.
func (k *KV) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	p, err := k.recordParams(record)
	if err != nil {
		return nil, err
	}
	pointer, err := backend.Decode(record.Data)
	if err != nil {
		return nil, err
	}
	path, key, ok := splitPointer(string(pointer))
	if !ok {
		return nil, backend.Errorf("its data is not the VAULT_PATH:KEY of a secret in Vault").WithHint(backend.DamagedHint)
	}
	source, err := newSecret(p, path)
	if err != nil {
		return nil, err
	}
	return k.call(ctx, p, func(ctx context.Context, c *client) ([]byte, error) {
		keys, _, err := source.read(ctx, c)
		if err != nil {
			return nil, err
		}
		return pick(keys, key, record.Base64, source.path+" in "+c.service.Name)
	})
}

// splitPointer reads VAULT_PATH:KEY, which old refs end with a newline.
func splitPointer(text string) (path, key string, ok bool) {
	text = strings.TrimSpace(text)
	path, key, _ = strings.Cut(text, ":")
	return path, key, strings.Count(text, ":") == 1 && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// pick returns one key's value. A value that is not a string gives its JSON text.
func pick(keys content, key string, encoded bool, where string) ([]byte, error) {
	if keys == nil {
		return nil, backend.Errorf("there is no secret %s", where).WithHint(engineHint)
	}
	raw, found := keys[key]
	if !found {
		return nil, backend.Errorf("%s has no key %q", where, key).
			WithHint(cmp.Or(suggest.Hint(key, slices.Collect(maps.Keys(keys))), "store it with purser refs --write and --vault-key"))
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	if text == "" {
		return nil, backend.Errorf("the key %q of %s is empty", key, where)
	}
	if !encoded {
		return []byte(text), nil
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, backend.Errorf("the key %q of %s is not base64", key, where).WithHint("the ref says encoding: base64; change that to original")
	}
	return decoded, nil
}

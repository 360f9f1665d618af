package vault

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Mismatch compares each setting that the target has. Where it names no server, that is the one in the environment.
func (e engine) Mismatch(_ context.Context, record refs.Record, settings value.Value) (string, error) {
	have, want, err := e.oldAndNew(record, settings)
	if err != nil {
		return "", err
	}
	var differences []string
	for _, key := range allKeys() {
		stored, wanted := trimmed(have.text(key)), trimmed(want.text(key))
		switch {
		case key == "engine" || key == "key": // the first follows from the mount, and the second is unused
			continue
		case isSwitch(key):
			stored, wanted = strconv.FormatBool(have[key].Bool()), strconv.FormatBool(want[key].Bool())
		case stored != "" && (key == "addr" || key == "namespace"):
			wanted = e.effective(want, key)
		}
		if wanted != "" && stored != wanted {
			differences = append(differences, backend.Mismatch(strings.TrimPrefix(key, "crypto_"), withoutPassword(stored), withoutPassword(wanted)))
		}
	}
	return strings.Join(differences, "; "), nil
}

// oldAndNew returns a record's settings, and those that it would get. It keeps a mount that was chosen for it.
func (e engine) oldAndNew(record refs.Record, settings value.Value) (have, want params, err error) {
	if have, err = e.storedParams(record); err != nil {
		return nil, nil, err
	}
	if want, err = e.draftParams(settings); err != nil {
		return nil, nil, err
	}
	if hasOwnMount(record) {
		want["mount"] = have["mount"]
	}
	for _, key := range []string{"addr", "namespace"} { // nothing else would say where the ref is
		if e.effective(want, key) == "" {
			want[key] = have[key]
		}
	}
	if want.unset("auth") {
		want["auth"] = have["auth"]
	}
	return have, want, nil
}

func (e engine) isSameMount(a, b params) bool {
	return !slices.ContainsFunc([]string{"addr", "namespace"}, func(key string) bool { return e.effective(a, key) != e.effective(b, key) }) &&
		trimmed(a.text("mount")) == trimmed(b.text("mount"))
}

// place names something in a mount, for a list of who can read a ref: whoever Vault's policies admit to it.
func (p params) place(name string) []string {
	where := path.Join(p.text("namespace"), p.text("mount"), name)
	if addr := trimmed(p.text("addr")); addr != "" {
		where += " at " + withoutPassword(addr)
	}
	return []string{where}
}

// Readers returns the secret's path.
func (k *KV) Readers(record refs.Record) []string {
	p, err := k.storedParams(record)
	at, damaged := placeOf(record, p)
	if err != nil || damaged != nil {
		return nil
	}
	return p.place(at.path)
}

// Rewrap gives a ref new settings. If they name another mount or server, it copies the value there and leaves the old one.
func (k *KV) Rewrap(ctx context.Context, record refs.Record, settings value.Value) (refs.Record, error) {
	have, want, err := k.oldAndNew(record, settings)
	if err != nil {
		return refs.Record{}, err
	}
	to, err := placeOf(record, want)
	if err != nil {
		return refs.Record{}, err
	}
	if k.isSameMount(have, want) {
		want["engine"] = have["engine"]
		return to.record(record.Base64), nil
	}
	record.Settings = settings
	secret, err := k.Open(ctx, record)
	if err != nil {
		return refs.Record{}, err
	}
	text := string(secret)
	if record.Base64 {
		text = base64.StdEncoding.EncodeToString(secret)
	}
	switch stored, err := k.write(ctx, to, text, false); {
	case err != nil:
		return refs.Record{}, err
	case stored != text:
		return refs.Record{}, diag.Newf("the key %q of %s holds another value, which was kept", to.key, want.place(to.path)[0]).
			WithHint("to point the ref at it, run purser refs --write without -f; to replace it, with -f")
	}
	return to.record(record.Base64), nil
}

// Readers returns the key's path.
func (t *Transit) Readers(record refs.Record) []string {
	p, err := t.storedParams(record)
	if err != nil {
		return nil
	}
	return p.place("keys/" + p.text("crypto_key"))
}

// Mismatch also needs the target to have a key.
func (t *Transit) Mismatch(ctx context.Context, record refs.Record, settings value.Value) (string, error) {
	if backend.Text(settings.Get("crypto_key")) == "" {
		return "", errNoKey()
	}
	return t.engine.Mismatch(ctx, record, settings)
}

// Rewrap has Vault move a ref to the latest version of its key, which reveals nothing.
// Another key means decrypting, and must exist: Vault would create one whose name is mistyped.
func (t *Transit) Rewrap(ctx context.Context, record refs.Record, settings value.Value) (refs.Record, error) {
	record.Settings = settings
	have, want, err := t.oldAndNew(record, settings)
	if err == nil {
		_, err = t.recordParams(record) // want may have the file's address
	}
	if err != nil {
		return refs.Record{}, err
	}
	if !t.isSameMount(have, want) || have.text("crypto_key") != want.text("crypto_key") {
		return refs.Record{}, cmp.Or(t.checkKey(ctx, want), errors.ErrUnsupported)
	}
	ciphertext, err := backend.Decode(record.Data)
	if err == nil {
		ciphertext, err = t.apply(ctx, want, "rewrap", ciphertext)
	}
	if err != nil {
		return refs.Record{}, err
	}
	return want.record(ciphertext, record.Base64, false), nil
}

// checkKey passes a key that the token may not look at.
func (t *Transit) checkKey(ctx context.Context, p params) error {
	path, err := keyPath(p, "keys")
	if err != nil {
		return err
	}
	_, err = t.call(ctx, p, func(ctx context.Context, c *client) ([]byte, error) {
		var reply struct{ Data struct{ Name string } }
		switch err := c.get(ctx, path, &reply); {
		case err != nil && status(err) != http.StatusForbidden:
			return nil, c.failure(err, "read "+path, "check the mount", nil)
		case err == nil && reply.Data.Name == "":
			return nil, diag.Newf("%s has no key %s", c.service.Name, path).WithHint("check crypto_key and mount, or create it: vault write -f " + path)
		}
		return nil, nil
	})
	return err
}

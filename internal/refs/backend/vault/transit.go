package vault

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Vault's default limit on a string in a request.
const longestCiphertext = 1 << 20

// Transit stores vaulttransit refs. The record holds the ciphertext, and Vault holds the key.
type Transit struct{ engine }

// Seal encrypts a draft with the crypto_key in its settings.
func (t *Transit) Seal(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	p, err := t.draftParams(draft.Settings)
	if err != nil {
		return refs.Record{}, err
	}
	ciphertext, err := t.apply(ctx, p, "encrypt", draft.Value)
	if err != nil {
		return refs.Record{}, err
	}
	if len(ciphertext) > longestCiphertext {
		return refs.Record{}, diag.Newf("a value of %d bytes encrypts to over 1 MiB, which Vault would refuse to decrypt", len(draft.Value)).
			WithHint("gpg and age refs take values of any size")
	}
	return p.record(ciphertext, draft.Base64, false), nil
}

// Open decrypts a record with its own crypto_key.
func (t *Transit) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	p, err := t.recordParams(record)
	if err != nil {
		return nil, err
	}
	ciphertext, err := backend.Decode(record.Data)
	if err == nil && p["always_latest"].Bool() {
		ciphertext, err = t.apply(ctx, p, "rewrap", ciphertext)
	}
	if err != nil {
		return nil, err
	}
	return t.apply(ctx, p, "decrypt", ciphertext)
}

// apply calls encrypt, rewrap or decrypt.
func (t *Transit) apply(ctx context.Context, p params, verb string, input []byte) ([]byte, error) {
	path, err := keyPath(p, verb)
	if err != nil {
		return nil, err
	}
	request := map[string]string{"ciphertext": strings.TrimSpace(string(input))}
	if verb == "encrypt" {
		request = map[string]string{"plaintext": base64.StdEncoding.EncodeToString(input)}
	}
	return t.call(ctx, p, func(ctx context.Context, c *client) ([]byte, error) {
		var reply struct {
			Data struct {
				Plaintext  []byte
				Ciphertext string
			}
		}
		switch err := c.put(ctx, path, request, &reply); {
		case err != nil:
			return nil, c.failure(err, verb+" with "+path, "check the mount, and that crypto_key is the ref's key", input)
		case verb == "decrypt" && reply.Data.Plaintext != nil:
			return reply.Data.Plaintext, nil
		case verb != "decrypt" && reply.Data.Ciphertext != "":
			return []byte(reply.Data.Ciphertext), nil
		}
		return nil, c.service.Unreachable(backend.ErrReply)
	})
}

// keyPath returns the path at which verb is applied to the key in p.
func keyPath(p params, verb string) (string, error) {
	if p.unset("crypto_key") {
		return "", errNoKey()
	}
	return apiPath(p.text("mount"), verb, p.text("crypto_key"))
}

func errNoKey() error {
	return diag.Newf("no Vault transit key is set").
		WithHint("set crypto_key in parameters.kapitan.secrets.vaulttransit, or in an existing ref's vault_params")
}

// Package kms makes a backend of a cloud service that encrypts with a named key.
package kms

import (
	"context"
	"encoding/base64"
	"errors"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Kapitan calls no service for the key of this name, and reveals its refs as the same word.
const mockKey = "mock"

// A Cipher is one cloud's pair of calls. Its ciphertext is what a ref's data holds in base64.
type Cipher interface {
	Encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error)
	Decrypt(ctx context.Context, key Key, ciphertext []byte) ([]byte, error)
	Forget() // drops its clients and logins
}

// A Key is the key that a record names.
type Key struct {
	Name     string
	Embedded bool // it came from a tag, not from a file of the project
}

// A Backend stores refs that have a key field.
type Backend struct {
	Type    string
	Limit   int // the most bytes that any key of the service encrypts
	Service *backend.Service
	Cipher  Cipher
}

// isMock reports whether a record's fields or a target's settings name the key whose refs cannot be revealed.
func isMock(fields value.Value) bool { return fields.Get("key").Text() == mockKey }

// Seal encrypts a draft with the key in its settings.
func (b *Backend) Seal(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	key, err := b.configuredKey(draft.Settings)
	if err != nil {
		return refs.Record{}, err
	}
	ciphertext, err := b.encrypt(ctx, key, draft.Value)
	if err != nil {
		return refs.Record{}, err
	}
	return backend.NewRecord(draft, ciphertext, "key", value.NewString(key)), nil
}

func (b *Backend) encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error) {
	if key == mockKey {
		return base64.StdEncoding.AppendEncode(nil, []byte(mockKey)), nil
	}
	if len(plaintext) == 0 || len(plaintext) > b.Limit {
		return nil, diag.Newf("%s encrypts 1 to %d bytes, and this value has %d", b.Service.Name, b.Limit, len(plaintext)).
			WithHint("gpg, age and vaulttransit refs take empty and large values")
	}
	return b.Service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		return b.Cipher.Encrypt(ctx, key, plaintext)
	})
}

// Open decrypts a record with its own key.
func (b *Backend) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	key := Key{Name: backend.Text(record.Fields.Get("key")), Embedded: record.Embedded}
	if key.Name == mockKey {
		return []byte(mockKey), nil
	}
	ciphertext, err := backend.Decode(record.Data)
	if err != nil {
		return nil, err
	}
	return b.Service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		return b.Cipher.Decrypt(ctx, key, ciphertext)
	})
}

// Mismatch compares the names of the keys.
func (b *Backend) Mismatch(_ context.Context, record refs.Record, settings value.Value) (string, error) {
	key, err := b.configuredKey(settings)
	if err != nil {
		return "", err
	}
	return backend.Mismatch("key", backend.Text(record.Fields.Get("key")), key), nil
}

// Rewrap refuses to move a real ref to the mock key, and leaves the rest to Open and Seal.
func (b *Backend) Rewrap(_ context.Context, record refs.Record, settings value.Value) (refs.Record, error) {
	if isMock(settings) && !isMock(record.Fields) {
		return refs.Record{}, diag.Newf("the key mock encrypts nothing, so the secret would be lost").
			WithHint("name a real key; to replace the ref by a stand-in, use --write")
	}
	return refs.Record{}, errors.ErrUnsupported
}

// Readers returns the key, whose policy says who may use it.
func (b *Backend) Readers(record refs.Record) []string {
	return []string{backend.Text(record.Fields.Get("key"))}
}

// Embed keeps the key alone.
func (b *Backend) Embed(_ context.Context, record refs.Record) (value.Value, error) {
	return value.NewMap(value.Field("key", record.Fields.Get("key"))), nil
}

// Forget makes the next run log in again.
func (b *Backend) Forget() {
	b.Service.Forget()
	b.Cipher.Forget()
}

func (b *Backend) configuredKey(settings value.Value) (string, error) {
	key := backend.Text(settings.Get("key"))
	if key == "" {
		return "", diag.Newf("no %s key is set", b.Service.Name).
			WithHint("set parameters.kapitan.secrets." + b.Type + ".key in the target, or pass --key to purser refs")
	}
	return key, nil
}

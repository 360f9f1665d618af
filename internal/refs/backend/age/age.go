// Package age encrypts refs to age recipients.
package age

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"filippo.io/age"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Backend stores age refs.
type Backend struct {
	env     backend.Env
	keyring once.Map[struct{}, keyring]
}

// New returns the age backend.
func New(env backend.Env) *Backend { return &Backend{env: env} }

// Seal encrypts a draft to the recipients in its settings.
func (b *Backend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	keys, err := configuredKeys(draft.Settings)
	if err != nil {
		return refs.Record{}, err
	}
	recipients, err := age.ParseRecipients(strings.NewReader(strings.Join(keys, "\n")))
	if err != nil {
		return refs.Record{}, err
	}
	encrypted, err := age.EncryptReader(bytes.NewReader(draft.Value), recipients...)
	if err != nil {
		return refs.Record{}, diag.Newf("age cannot encrypt to these recipients: %w", err)
	}
	file, err := io.ReadAll(encrypted)
	if err != nil {
		return refs.Record{}, err
	}
	listed := make([]value.Value, len(keys))
	for i, key := range keys {
		listed[i] = value.NewString(key)
	}
	return backend.NewRecord(draft, file, "recipients", value.NewList(listed...)), nil
}

// Open decrypts a record with the user's identities.
func (b *Backend) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	file, err := backend.Decode(record.Data)
	if err != nil {
		return nil, err
	}
	ring, err := b.keyring.Get(ctx, struct{}{}, func() (keyring, error) { return readKeyring(b.env) })
	if err != nil {
		return nil, err
	}
	decrypted, err := age.Decrypt(bytes.NewReader(file), ring.identities...)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, diag.Newf("no age identity in %s can decrypt it", strings.Join(ring.places, " or ")).WithDetail(ring.skipped).
			WithHint("it needs the identity of one of these recipients: " + strings.Join(listedKeys(record.Fields), ", "))
	}
	if err != nil { // the library's message quotes the data, which may be a secret pasted there
		return nil, diag.Newf("its data is not an age file").WithHint(backend.DamagedHint)
	}
	secret, err := io.ReadAll(decrypted)
	if err != nil {
		return nil, diag.Newf("age cannot decrypt it: %w", err).WithHint(backend.DamagedHint)
	}
	return secret, nil
}

// Mismatch compares the sets of recipients.
func (b *Backend) Mismatch(_ context.Context, record refs.Record, settings value.Value) (string, error) {
	keys, err := configuredKeys(settings)
	if err != nil {
		return "", err
	}
	return backend.RecipientMismatch(listedKeys(record.Fields), keys), nil
}

// Traits says that its keys are files on this machine.
func (*Backend) Traits() refs.Traits { return refs.Traits{Local: true} }

// Readers returns the recipients.
func (*Backend) Readers(record refs.Record) []string { return listedKeys(record.Fields) }

// TakeKeys takes --recipients as public keys.
func (*Backend) TakeKeys(draft *refs.Draft, keys refs.Keys) *diag.Diagnostic {
	return backend.TakeRecipients(draft, keys, func(key value.Value) value.Value { return key })
}

// Forget makes the next run read the identities again.
func (b *Backend) Forget() { b.keyring.Forget() }

func isIdentity(text string) bool { return strings.Contains(strings.ToUpper(text), "AGE-SECRET-KEY-") }

// configuredKeys drops the library's messages, which may quote a secret key.
func configuredKeys(settings value.Value) ([]string, error) {
	items := settings.Get("recipients").Items()
	if len(items) == 0 {
		return nil, diag.Newf("no age recipients are set").
			WithHint("list public keys under parameters.kapitan.secrets.age.recipients in the target, or pass --recipients to purser refs")
	}
	for i, item := range items {
		if parsed, _ := age.ParseRecipients(strings.NewReader(strings.TrimSpace(item.Text()))); len(parsed) != 1 {
			problem := diag.Errorf(item.Pos(), "age recipient %d is not a public key that purser can use", i+1)
			problem.Private = isIdentity(item.Text())
			return nil, problem.WithHint("age-keygen -y FILE prints the public key of an identity; SSH keys and those of age plugins, such as age1yubikey…, are not supported")
		}
	}
	return listedKeys(settings), nil
}

func listedKeys(fields value.Value) []string {
	var keys []string
	for _, item := range fields.Get("recipients").Items() {
		keys = append(keys, strings.TrimSpace(item.Text()))
	}
	return backend.Set(keys)
}

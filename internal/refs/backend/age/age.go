// Package age encrypts refs to age recipients.
package age

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"filippo.io/age"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const keyFileHint = "set PURSER_AGE_KEY_FILE to a file that age-keygen wrote"

// Backend stores age refs.
type Backend struct {
	env        backend.Env
	identities backend.Lazy[string, []age.Identity] // by file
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
		return refs.Record{}, backend.Errorf("age cannot encrypt to these recipients: %w", err)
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

// Open decrypts a record with the user's identity file.
func (b *Backend) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	file, err := backend.Decode(record.Data)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(b.env.Get("PURSER_AGE_KEY_FILE"), b.env.Get("SOPS_AGE_KEY_FILE"))
	identities, err := b.identities.Get(ctx, path, func() ([]age.Identity, error) { return b.readIdentities(path) })
	if err != nil {
		return nil, err
	}
	decrypted, err := age.Decrypt(bytes.NewReader(file), identities...)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, backend.Errorf("no age identity in %s can decrypt it", path).
			WithHint("it needs the identity of one of these recipients: " + strings.Join(listedKeys(record.Fields), ", "))
	}
	if err != nil { // the library's message quotes the data, which may be a secret pasted there
		return nil, backend.Errorf("its data is not an age file").WithHint(backend.DamagedHint)
	}
	secret, err := io.ReadAll(decrypted)
	if err != nil {
		return nil, backend.Errorf("age cannot decrypt it: %w", err).WithHint(backend.DamagedHint)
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

// Forget makes the next run read the identity file again.
func (b *Backend) Forget() { b.identities.Forget() }

// The library's messages may quote a key, so they are dropped here and in configuredKeys.
func (b *Backend) readIdentities(path string) ([]age.Identity, error) {
	switch {
	case path == "":
		return nil, backend.Errorf("no age identity file is set").WithHint(keyFileHint)
	case isIdentity(path):
		return nil, backend.Errorf("the variable for the age identity file holds a key, not a path").WithHint(keyFileHint)
	}
	content, err := os.ReadFile(b.env.Path(path))
	if err != nil {
		return nil, backend.Errorf("cannot read the age identity file: %w", err).WithHint(keyFileHint)
	}
	var identities []age.Identity
	for i, line := range strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parsed, err := age.ParseIdentities(strings.NewReader(line))
		if err != nil {
			return nil, backend.Errorf("line %d of %s is not an age identity", i+1, path).
				WithHint(keyFileHint + "; SSH keys, age plugins and encrypted files are not supported")
		}
		identities = append(identities, parsed...)
	}
	if len(identities) == 0 {
		return nil, backend.Errorf("%s holds no age identity", path).WithHint(keyFileHint)
	}
	return identities, nil
}

func isIdentity(text string) bool { return strings.Contains(strings.ToUpper(text), "AGE-SECRET-KEY-") }

func configuredKeys(settings value.Value) ([]string, error) {
	items := settings.Get("recipients").Items()
	if len(items) == 0 {
		return nil, backend.Errorf("no age recipients are set").
			WithHint("list public keys under parameters.kapitan.secrets.age.recipients in the target, or pass --recipients to purser refs")
	}
	for i, item := range items {
		if parsed, _ := age.ParseRecipients(strings.NewReader(strings.TrimSpace(item.Text()))); len(parsed) != 1 {
			problem := diag.Errorf(item.Pos(), "age recipient %d is not a public key", i+1)
			problem.Private = isIdentity(item.Text())
			return nil, problem.WithHint("a public key starts with age1; age-keygen -y FILE prints that of an identity")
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

package refs

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// basicTypes need no key and no service.
func basicTypes() map[string]Type {
	return map[string]Type{
		"plain":  {Name: "plain", Backend: plainBackend{}, Traits: Traits{Secrecy: Public}},
		"base64": {Name: "base64", Backend: base64Backend{}, Traits: Traits{Secrecy: Unencrypted}},
		"env":    {Name: "env", Backend: envBackend{}, Traits: Traits{Secrecy: Unencrypted, Source: Environment}},
		"file":   {Name: "file", Traits: Traits{Secrecy: Unencrypted, Source: Mounted}},
	}
}

type plainBackend struct{}

func (plainBackend) Seal(_ context.Context, draft Draft) (Record, error) {
	return Record{Data: string(draft.Value), Base64: draft.Base64}, nil
}

func (plainBackend) Open(_ context.Context, record Record) ([]byte, error) {
	return []byte(record.Data), nil
}

// envBackend stores a default, which has no encoding.
type envBackend struct{ plainBackend }

func (envBackend) Seal(_ context.Context, draft Draft) (Record, error) {
	return Record{Data: string(draft.Value)}, nil
}

type base64Backend struct{}

func (base64Backend) Seal(_ context.Context, draft Draft) (Record, error) {
	return Record{Data: base64.StdEncoding.EncodeToString(draft.Value), Base64: draft.Base64}, nil
}

func (base64Backend) Open(_ context.Context, record Record) ([]byte, error) {
	secret, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(record.Data), "")) // an editor may have folded it
	if err != nil {
		return nil, errors.New("its data is not base64")
	}
	return secret, nil
}

func (base64Backend) Embed(context.Context, Record) (value.Value, error) { return value.Value{}, nil }

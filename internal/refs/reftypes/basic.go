package reftypes

import (
	"context"
	"encoding/base64"
	"errors"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// basicTypes need no key and no service.
func basicTypes() map[string]Type {
	return map[string]Type{
		"plain":  {Name: "plain", Backend: plainBackend{}, Traits: refs.Traits{Secrecy: refs.Public}},
		"base64": {Name: "base64", Backend: base64Backend{}, Traits: refs.Traits{Secrecy: refs.Unencrypted}},
		"env":    {Name: "env", Backend: envBackend{}, Traits: refs.Traits{Secrecy: refs.Unencrypted, Source: refs.Environment}},
		"file":   {Name: "file", Traits: refs.Traits{Secrecy: refs.Unencrypted, Source: refs.Mounted}},
	}
}

type plainBackend struct{}

func (plainBackend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	return refs.Record{Data: string(draft.Value), Base64: draft.Base64}, nil
}

func (plainBackend) Open(_ context.Context, record refs.Record) ([]byte, error) {
	return []byte(record.Data), nil
}

// envBackend stores a default, which has no encoding.
type envBackend struct{ plainBackend }

func (envBackend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	return refs.Record{Data: string(draft.Value)}, nil
}

type base64Backend struct{}

func (base64Backend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	return refs.Record{Data: base64.StdEncoding.EncodeToString(draft.Value), Base64: draft.Base64}, nil
}

func (base64Backend) Open(_ context.Context, record refs.Record) ([]byte, error) {
	secret, ok := reffile.DecodeBase64(record.Data)
	if !ok {
		return nil, errors.New("its data is not base64")
	}
	return secret, nil
}

func (base64Backend) Embed(context.Context, refs.Record) (value.Value, error) {
	return value.Value{}, nil
}

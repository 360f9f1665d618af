package refs

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	plainType  = "plain"
	base64Type = "base64"
	envType    = "env"
	fileType   = "file"
)

// A Registry maps type names to what serves them. Fill it before it is given to a Store.
type Registry struct {
	providers map[string]provider
	fallback  func(name string) (Keeper, bool)
}

// A provider has a backend or a keeper, except for the file type, whose folder is an option of the run.
type provider struct {
	backend Backend
	keeper  Keeper
}

// NewRegistry returns a registry with the types plain, base64, env and file.
func NewRegistry() *Registry {
	return &Registry{providers: map[string]provider{
		plainType:  {backend: plainBackend{}},
		base64Type: {backend: base64Backend{}},
		envType:    {backend: envBackend{}},
		fileType:   {},
	}}
}

// Register adds a type whose refs are files in the refs folder. Its name is letters, digits and _, and must be new.
func (r *Registry) Register(name string, b Backend) error { return r.add(name, provider{backend: b}) }

// RegisterKeeper adds a type whose refs have no file.
func (r *Registry) RegisterKeeper(name string, k Keeper) error {
	return r.add(name, provider{keeper: k})
}

// SetFallback sets the function that is asked, once a run, for a type that is not registered.
// Such a type has only the spelling with braces.
func (r *Registry) SetFallback(find func(name string) (Keeper, bool)) { r.fallback = find }

// Backend returns the Backend that is registered under name.
func (r *Registry) Backend(name string) (Backend, bool) {
	b := r.providers[name].backend
	return b, b != nil
}

func (r *Registry) add(name string, p provider) error {
	switch {
	case !isTypeName(name):
		return fmt.Errorf("cannot register the ref type %q: a name is letters, digits and _", name)
	case r.has(name):
		return fmt.Errorf("the ref type %q is already registered", name)
	case p.backend == nil && p.keeper == nil:
		return fmt.Errorf("cannot register nil as the ref type %q", name)
	}
	r.providers[name] = p
	return nil
}

// forget keeps a long-lived registry, as under --watch, from serving a run with an earlier one's login.
func (r *Registry) forget() {
	for _, p := range r.providers {
		if b, ok := p.backend.(interface{ Forget() }); ok {
			b.Forget()
		}
	}
}

func isTypeName(name string) bool { return name != "" && skip(name, 0, isWordRune) == len(name) }

func (r *Registry) has(name string) bool {
	_, ok := r.providers[name]
	return ok
}

func (r *Registry) find(name string) (provider, error) {
	if p, ok := r.providers[name]; ok {
		return p, nil
	}
	if r.fallback != nil && isTypeName(name) {
		if k, ok := r.fallback(name); ok {
			return provider{keeper: k}, nil
		}
	}
	names := slices.Sorted(maps.Keys(r.providers))
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "the types are " + strings.Join(names, ", ")
		if r.fallback != nil {
			hint += "; for a plugin, put the program purser-ref-" + name + " on PATH"
		}
	}
	return provider{}, diag.Errorf(diag.Pos{}, "unknown ref type %q", name).WithHint(hint)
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
	secret, ok := reffile.DecodeBase64(record.Data)
	if !ok {
		return nil, errors.New("its data is not base64")
	}
	return secret, nil
}

func (base64Backend) Embed(context.Context, Record) (value.Value, error) { return value.Value{}, nil }

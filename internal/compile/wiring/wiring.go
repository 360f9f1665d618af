// Package wiring puts together the input types and ref backends that come with purser.
package wiring

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	inputs "github.com/purser-dev/purser/internal/input/builtin"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/refs/backend"
	backends "github.com/purser-dev/purser/internal/refs/backend/builtin"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

// Registry returns the built-in ref types of the project in dir.
func Registry(dir string, lookupEnv func(string) (string, bool)) *reftypes.Registry {
	registry := reftypes.New()
	if err := backends.Register(registry, backend.Env{Dir: dir, Lookup: lookupEnv}); err != nil {
		panic(err) // the names are constants
	}
	return registry
}

// Settings gathers what each type says of its own part of parameters.kapitan.
func Settings(registry *reftypes.Registry) settings.Types {
	types := settings.Types{Secrets: backends.Secrets(registry)}
	for _, t := range inputs.Types() {
		types.Inputs = append(types.Inputs, schema.Variant{Name: t.Name, Fields: t.Fields})
	}
	return types
}

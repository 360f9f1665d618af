package builtin

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/refs"
)

// Secrets returns the fields of kapitan.secrets: one for each backend that was added to the registry.
// A backend without a schema gets any mapping.
func Secrets(registry *refs.Registry) []schema.Field {
	// Kapitan's inventory always shows these, in this order.
	kapitans := []string{"gpg", "awskms", "vaultkv", "gkms", "vaulttransit", "azkms"}
	rule := func(name string) schema.Rule {
		b, _ := registry.Backend(name)
		if described, ok := b.(interface{ Schema() schema.Rule }); ok {
			return described.Schema()
		}
		return schema.Mapping
	}
	var fields []schema.Field
	for _, name := range kapitans {
		fields = append(fields, schema.Maybe(name, rule(name)))
	}
	listed := append(refs.NewRegistry().Names(), kapitans...)
	for _, name := range registry.Names() {
		if _, stored := registry.Backend(name); stored && !slices.Contains(listed, name) {
			fields = append(fields, schema.Extra(name, rule(name)))
		}
	}
	return fields
}

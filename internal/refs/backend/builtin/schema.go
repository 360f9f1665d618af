package builtin

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

// Secrets returns the fields of kapitan.secrets: one for each backend that was added to the registry.
// A backend without a schema gets any mapping.
func Secrets(registry *reftypes.Registry) []schema.Field {
	// Kapitan's inventory always shows these, in this order.
	kapitans := []string{"gpg", "awskms", "vaultkv", "gkms", "vaulttransit", "azkms"}
	rule := func(name string) schema.Rule {
		t, _ := registry.Lookup(name)
		if described, ok := t.Backend.(interface{ Schema() schema.Rule }); ok {
			return described.Schema()
		}
		return schema.Mapping
	}
	var fields []schema.Field
	for _, name := range kapitans {
		fields = append(fields, schema.Maybe(name, rule(name)))
	}
	basic := reftypes.New()
	for _, t := range registry.Types() {
		if _, isBasic := basic.Lookup(t.Name); t.Backend != nil && !isBasic && !slices.Contains(kapitans, t.Name) {
			fields = append(fields, schema.Extra(t.Name, rule(t.Name)))
		}
	}
	return fields
}

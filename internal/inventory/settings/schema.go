package settings

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// Types are the settings that input types and ref backends bring with them.
type Types struct {
	Inputs  []schema.Variant
	Secrets []schema.Field
}

// A Schema completes parameters. It is safe for concurrent use.
type Schema struct{ parameters schema.Rule }

// New returns the Schema of a project that has these types.
func New(types Types) *Schema {
	metadata := schema.OpenObject(schema.Maybe("name", schema.Anything))
	return &Schema{schema.OpenObject(
		schema.Nested("kapitan", schema.OrNull(schema.OpenObject(
			schema.With("compile", schema.ListOf(schema.Tagged("input_type", stepFields(), types.Inputs...)), value.NewList()),
			schema.Nested("vars", schema.OpenObject(schema.Maybe("target", schema.Text))),
			schema.With("labels", schema.TextMapping, value.NewMap()),
			schema.With("dependencies", schema.OrNull(schema.ListOf(dependencyRule())), value.NewList()),
			schema.Word("target_full_path", schema.Text, ""),
			schema.Maybe("secrets", schema.Object(types.Secrets...)),
			schema.With("validate", schema.ListOf(schema.Mapping), value.NewList()),
		))),
		schema.Maybe("_kapitan_", metadata),
		schema.Maybe("_reclass_", metadata),
	)}
}

// Complete checks resolved parameters and returns them with kapitan, _kapitan_ and _reclass_ first, defaults filled in.
func (s *Schema) Complete(parameters value.Value) (value.Value, error) {
	return s.parameters.Check("parameters", parameters)
}

// Choices returns the keys or the values that may stand where parameters, as written, have the placeholder.
func (s *Schema) Choices(parameters value.Value, placeholder string) []string {
	return s.parameters.Choices(parameters, placeholder)
}

package vault

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// Schema describes the type's entry in kapitan.secrets. The inventory shows it as Kapitan does, with the
// variables filled in and skip_verify true by default. The backend is given only what was written.
func (e engine) Schema() schema.Rule {
	var fields []schema.Field
	for _, key := range allKeys() {
		fields = append(fields, schema.Maybe(key, schema.Text))
	}
	settings := schema.Object(schema.Extend(fields,
		schema.Flag("skip_verify", true),
		schema.Flag("always_latest", false),
		schema.Word("engine", schema.OneOf(e.engines...), e.engines[0]),
		schema.Word("mount", schema.OrNull(schema.Text), e.mount),
	)...)
	return func(c *schema.Checker, name string, v value.Value) value.Value {
		if v.Kind() == value.Map {
			for _, key := range connectionKeys() {
				v = e.fillSetting(c, renameSetting(c, v, key), key)
			}
		}
		return settings(c, name, v)
	}
}

// renameSetting gives its short name to a key that is spelled as its variable.
func renameSetting(c *schema.Checker, settings value.Value, key string) value.Value {
	long, ok := settings.Lookup(variable(key))
	if !ok {
		return settings
	}
	others := slices.DeleteFunc(slices.Clone(settings.Entries()), func(e value.Entry) bool { return e.Key.Text() == variable(key) })
	if settings = value.NewMap(others...).WithPosOf(settings); settings.Get(key).IsNull() {
		return settings.With(key, long)
	}
	if !long.IsNull() {
		c.Fail(long, "keep one of them", "%s and %s are the same setting", key, variable(key))
	}
	return settings
}

// fillSetting fills a key that is unset from its variable.
func (e engine) fillSetting(c *schema.Checker, settings value.Value, key string) value.Value {
	set, _ := e.env.Lookup(variable(key))
	if set == "" || !settings.Get(key).IsNull() {
		return settings
	}
	filled := value.NewString(set)
	if key == "skip_verify" {
		if filled = schema.Boolean(c, "the variable "+variable(key), filled); filled.Kind() != value.Bool {
			return settings
		}
	}
	return settings.With(key, filled)
}

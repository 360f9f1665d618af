package settings

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

func need(key string, check rule) field { return field{key: key, rule: check, presence: required} }

func maybe(key string, check rule) field { return field{key: key, rule: orNull(check)} }

func with(key string, check rule, fallback value.Value) field {
	return field{key: key, rule: check, fallback: fallback}
}

func flag(key string, fallback bool) field {
	return with(key, orNull(boolean), value.NewBool(fallback))
}

func strictFlag(key string) field { return with(key, boolean, value.NewBool(false)) }

func word(key string, check rule, fallback string) field {
	return with(key, check, value.NewString(fallback))
}

// nested is a field whose default is what its rule makes of an empty mapping.
func nested(key string, check rule) field {
	return with(key, check, check(&checker{}, key, value.NewMap()))
}

// extend returns base with the changed fields in their place, and the new ones last.
func extend(base []field, changes ...field) []field {
	fields := slices.Clone(base)
	for _, change := range changes {
		if i := slices.Index(keysOf(fields), change.key); i >= 0 {
			fields[i] = change
		} else {
			fields = append(fields, change)
		}
	}
	return fields
}

func parameters() rule {
	metadata := openObject(maybe("name", anything))
	return openObject(
		nested("kapitan", orNull(openObject(
			with("compile", listOf(compileEntry()), value.NewList()),
			nested("vars", openObject(maybe("target", text))),
			with("labels", textMapping, value.NewMap()),
			with("dependencies", orNull(listOf(dependency())), value.NewList()),
			word("target_full_path", text, ""),
			maybe("secrets", secrets()),
			with("validate", listOf(mapping), value.NewList()),
		))),
		maybe("_kapitan_", metadata),
		maybe("_reclass_", metadata),
	)
}

func compileEntry() rule {
	outputType := oneOf("json", "yaml", "yml", "plain", "toml", "auto")
	alwaysAuto := func(c *checker, name string, v value.Value) value.Value {
		return value.NewString("auto").WithPosOf(outputType(c, name, v))
	}
	table := func(key string) field { return with(key, orNull(mapping), value.NewMap()) }
	base := []field{
		maybe("name", text),
		need("input_type", text),
		need("input_paths", listOf(text)),
		need("output_path", text),
		with("input_params", mapping, value.NewMap()),
		flag("continue_on_compile_error", false),
		word("output_type", outputType, "yaml"),
		flag("ignore_missing", false),
		flag("prune", true),
	}
	entry := func(name string, changes ...field) variant { return variant{name, object(extend(base, changes...)...)} }
	unpruned := flag("prune", false)
	return tagged("input_type",
		entry("jsonnet", unpruned),
		entry("jinja2", word("output_type", orNull(outputType), "plain"), flag("ignore_missing", true),
			flag("suffix_remove", false), word("suffix_stripped", orNull(text), ".j2")),
		entry("helm", word("output_type", alwaysAuto, "auto"), unpruned, with("helm_params", mapping, value.NewMap()),
			table("helm_values"), with("helm_values_files", orNull(listOf(text)), value.NewList()),
			maybe("helm_path", text), maybe("kube_version", text)),
		entry("kadet", unpruned, maybe("input_value", mapping)),
		entry("copy", strictFlag("ignore_missing")),
		entry("remove", maybe("output_path", text)),
		entry("external", with("env_vars", textMapping, value.NewMap()), with("args", listOf(text), value.NewList())),
		entry("kustomize", unpruned, maybe("namespace", text), table("patches"), table("patches_strategic"), table("patches_json"),
			field{key: "kustomize_args", rule: orNull(listOf(text)), presence: optional}),
		entry("cuelang", maybe("input", mapping), maybe("input_fill_path", text), maybe("output_yield_path", text),
			word("output_filename", orNull(text), "output.yaml")),
	)
}

func dependency() rule {
	base := []field{need("type", text), need("source", text), need("output_path", text), flag("force_fetch", false)}
	entry := func(name string, changes ...field) variant { return variant{name, object(extend(base, changes...)...)} }
	return tagged("type",
		entry("git", maybe("ref", text), maybe("subdir", text), flag("submodules", false)),
		entry("http", strictFlag("unpack")),
		entry("https", strictFlag("unpack")),
		entry("helm", need("chart_name", text), maybe("version", text), maybe("helm_path", text)),
		entry("oci", need("source", ociSource), maybe("subpath", text), maybe("media_type", mediaType),
			strictFlag("insecure"), with("tls_verify", booleanOrText, value.NewBool(true))),
	)
}

func ociSource(c *checker, name string, v value.Value) value.Value {
	if scheme, _, ok := strings.Cut(v.Text(), "://"); ok {
		c.fail(v, "remove "+scheme+"://", "the source of an oci dependency is REGISTRY/NAME:TAG, not a URL")
	}
	return text(c, name, v)
}

func mediaType(c *checker, name string, v value.Value) value.Value {
	if v.Kind() == value.String && !strings.Contains(v.Text(), "/") {
		c.fail(v, "write it as TYPE/SUBTYPE", "%s cannot be %s", name, Describe(v))
	}
	return text(c, name, v)
}

func booleanOrText(c *checker, name string, v value.Value) value.Value {
	if v.Kind() == value.String {
		return v
	}
	return boolean(c, name, v)
}

func secrets() rule {
	kms := object(need("key", text))
	return object(
		maybe("gpg", object(with("recipients", listOf(textMapping), value.NewList()))),
		maybe("awskms", kms),
		maybe("vaultkv", vault("secret", "kv-v2", "kv")),
		maybe("gkms", kms),
		maybe("vaulttransit", vault("transit", "transit")),
		maybe("azkms", kms),
		field{key: "age", rule: orNull(object(with("recipients", listOf(text), value.NewList()))), presence: optional},
	)
}

// vault checks the settings of a Vault backend, whose first engine is the default.
//
// Only a setting that the inventory writes has a position. That is how the backend knows
// to check certificates although the document shows Kapitan's default, skip_verify: true.
func vault(mount string, engines ...string) rule {
	connection := []field{
		maybe("addr", text), flag("skip_verify", true), maybe("client_key", text), maybe("client_cert", text),
		maybe("cacert", text), maybe("capath", text), maybe("namespace", text),
	}
	settings := object(extend(connection,
		word("engine", oneOf(engines...), engines[0]), maybe("auth", text), maybe("crypto_key", text),
		flag("always_latest", false), word("mount", orNull(text), mount), maybe("key", text),
	)...)
	return func(c *checker, name string, v value.Value) value.Value {
		for i := 0; i < len(connection) && v.Kind() == value.Map; i++ {
			v = c.vaultSetting(v, connection[i])
		}
		return settings(c, name, v)
	}
}

// vaultSetting renames a key that is spelled as its variable, and fills one that is unset from that variable.
func (c *checker) vaultSetting(settings value.Value, f field) value.Value {
	variable := "VAULT_" + strings.ToUpper(f.key)
	if long, ok := settings.Lookup(variable); ok {
		others := slices.DeleteFunc(slices.Clone(settings.Entries()), func(e value.Entry) bool { return e.Key.Text() == variable })
		if settings = value.NewMap(others...).WithPosOf(settings); settings.Get(f.key).IsNull() {
			settings = settings.With(f.key, long)
		} else if !long.IsNull() {
			c.fail(long, "keep one of them", "%s and %s are the same setting", f.key, variable)
		}
	}
	if set, _ := c.lookupEnv(variable); set != "" && settings.Get(f.key).IsNull() {
		before := len(c.errs)
		if filled := f.rule(c, "the variable "+variable, value.NewString(set)); len(c.errs) == before {
			return settings.With(f.key, filled)
		}
	}
	return settings
}

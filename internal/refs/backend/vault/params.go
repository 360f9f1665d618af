package vault

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	paramsField = "vault_params"
	// chosenField lists the settings that a ref's writer chose, where Kapitan would store the same thing unasked
	// (skip_verify) or where they differ from the target's (mount). Kapitan ignores the field.
	chosenField = "chosen"
)

// tlsFiles are the settings that name a file or folder.
func tlsFiles() []string { return []string{"client_key", "client_cert", "cacert", "capath"} }

// connectionKeys may also be spelled as their variables, which fill them when they are unset.
func connectionKeys() []string {
	return slices.Concat([]string{"addr", "skip_verify"}, tlsFiles(), []string{"namespace"})
}

// allKeys are in the order of an embedded tag's payload, and of the inventory.
func allKeys() []string {
	return append(connectionKeys(), "engine", "auth", "crypto_key", "always_latest", "mount", "key")
}

func isSwitch(key string) bool { return key == "skip_verify" || key == "always_latest" }

func variable(key string) string { return "VAULT_" + strings.ToUpper(key) }

// A kind is what differs between the settings of vaultkv and vaulttransit.
type kind struct {
	typeName, mount string
	engines         []string // the default first
}

// params are Vault's settings by their short names. Each is a string, a boolean or null.
type params map[string]value.Value

func (p params) text(key string) string { return p[key].Text() }

// parse reads settings or a record's vault_params, in any spelling, and fills in the engine's defaults.
func (k kind) parse(written value.Value) (params, error) {
	if written.Kind() != value.Map && !written.IsNull() {
		return nil, invalid(written, "Vault's settings must be a mapping, not a %s", written.Kind())
	}
	p := params{"engine": value.NewString(k.engines[0]), "always_latest": value.NewBool(false), "mount": value.NewString(k.mount)}
	for _, entry := range written.Entries() {
		name := backend.Text(entry.Key)
		key, err := shortName(name, entry.Key)
		if err != nil {
			return nil, err
		}
		if name != key && !written.Get(key).IsNull() || entry.Value.IsNull() && !p[key].IsNull() {
			continue
		}
		if p[key], err = coerce(key, name, entry.Value); err != nil {
			return nil, err
		}
	}
	if engine := p.text("engine"); !slices.Contains(k.engines, engine) {
		return nil, invalid(p["engine"], "%s has no engine %q", k.typeName, engine).WithHint("use " + strings.Join(k.engines, " or "))
	}
	return p, nil
}

func shortName(name string, at value.Value) (string, error) {
	if slices.Contains(allKeys(), name) {
		return name, nil
	}
	for _, key := range connectionKeys() {
		if name == variable(key) {
			return key, nil
		}
	}
	hint := "the settings are " + strings.Join(allKeys(), ", ") + "; credentials come from the environment only"
	return "", invalid(at, "unknown Vault setting %q", name).WithHint(cmp.Or(suggest.Hint(name, allKeys()), hint))
}

// coerce gives a setting its type. Old files hold booleans as text, such as "False".
func coerce(key, name string, v value.Value) (value.Value, error) {
	isBool := isSwitch(key)
	switch {
	case v.IsNull() || isBool && v.Kind() == value.Bool:
		return v, nil
	case v.Kind() == value.List || v.Kind() == value.Map:
		return v, invalid(v, "the Vault setting %s cannot be a %s", name, v.Kind())
	case holdsKey(v.Text()):
		return v, invalid(v, "%s holds a private key", name).WithHint("give the path of the key's file")
	case !isBool:
		return value.NewString(backend.Text(v)).WithPosOf(v), nil
	}
	switch strings.ToLower(backend.Text(v)) {
	case "":
		return value.Value{}, nil
	case "1", "t", "true", "y", "yes", "on":
		return value.NewBool(true).WithPosOf(v), nil
	case "0", "f", "false", "n", "no", "off":
		return value.NewBool(false).WithPosOf(v), nil
	}
	return v, invalid(v, "%s must be true or false", name)
}

// holdsKey spots a key where its path belongs, which would otherwise be shown and stored.
func holdsKey(text string) bool { return strings.Contains(text, "PRIVATE KEY-----") }

// invalid never shows the source line: old settings may have a token beside the fault.
func invalid(at value.Value, format string, args ...any) *diag.Diagnostic {
	problem := diag.Errorf(at.Pos(), format, args...)
	problem.Private = true
	return problem
}

// fill takes those connection settings from their variables for which wanted is true.
func (p params) fill(env backend.Env, wanted func(key string) bool) (err error) {
	for _, key := range connectionKeys() {
		if text := env.Get(variable(key)); text != "" && wanted(key) {
			if p[key], err = coerce(key, variable(key), value.NewString(text)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p params) unset(key string) bool { return p[key].Kind() != value.Bool && p.text(key) == "" }

func (p params) absent(key string) bool {
	_, present := p[key]
	return !present
}

// mapping returns every setting in order. Kapitan reads a null skip_verify
// as false and then demands a CA file, so an absent one stays absent.
func (p params) mapping() value.Value {
	var entries []value.Entry
	for _, key := range allKeys() {
		if key != "skip_verify" || !p.absent(key) {
			entries = append(entries, value.Field(key, p[key]))
		}
	}
	return value.NewMap(entries...)
}

// record returns a new ref's record. ownMount says that its mount is not its target's.
func (p params) record(data []byte, encoded, ownMount bool) refs.Record {
	record := backend.NewRecord(refs.Draft{Base64: encoded}, data, paramsField, p.mapping())
	var chosen []value.Value
	if ownMount {
		chosen = append(chosen, value.NewString("mount"))
	}
	if p["skip_verify"].Bool() {
		chosen = append(chosen, value.NewString("skip_verify"))
	}
	if chosen != nil {
		record.Fields = record.Fields.With(chosenField, value.NewList(chosen...))
	}
	return record
}

func isChosen(record refs.Record, key string) bool {
	return slices.ContainsFunc(record.Fields.Get(chosenField).Items(), func(item value.Value) bool { return item.Text() == key })
}

// hasOwnMount reports whether a ref's mount is not its target's to change. Of a file that Kapitan wrote, only the tag tells.
func hasOwnMount(record refs.Record) bool {
	stored := record.Fields.Get(paramsField).Get("mount").Text()
	return isChosen(record, "mount") || stored != "" && len(record.Location) > 0 && trimmed(record.Location[0]) == trimmed(stored)
}

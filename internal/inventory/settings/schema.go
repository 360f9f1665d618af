// Package settings checks a target's kapitan settings and fills in their defaults.
package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A rule checks the value of the setting with that name, and returns it in its final form.
type rule func(c *checker, name string, v value.Value) value.Value

type presence uint8

const (
	defaulted presence = iota
	required
	optional // it appears only when set
)

type field struct {
	key      string
	rule     rule
	fallback value.Value
	presence presence
}

type checker struct {
	lookupEnv func(string) (string, bool)
	errs      []error
}

func (c *checker) fail(at value.Value, hint, format string, args ...any) {
	c.errs = append(c.errs, diag.Errorf(at.Pos(), format, args...).WithHint(hint))
}

func (c *checker) expect(kind value.Kind, name string, v value.Value, hint string) bool {
	if v.Kind() != kind {
		c.fail(v, hint, "%s must be a %s, but is %s", name, kind, Describe(v))
	}
	return v.Kind() == kind
}

// Describe names the kind of v, and a scalar's value as it was written.
func Describe(v value.Value) string {
	switch v.Kind() {
	case value.Null:
		return "empty"
	case value.List, value.Map, value.Bytes:
		return "a " + v.Kind().String()
	case value.String:
		return fmt.Sprintf("the string %q", expr.Excerpt(v.Text()))
	}
	return "the " + v.Kind().String() + " " + spelling(v)
}

func spelling(v value.Value) string {
	if v.Spelling() != "" {
		return v.Spelling()
	}
	return pyfmt.Str(v)
}

// QuoteHint says how to turn v into a string, if quotes would.
func QuoteHint(v value.Value) string {
	if kind := v.Kind(); kind == value.Null || kind == value.List || kind == value.Map {
		return ""
	}
	return fmt.Sprintf("put it in quotes: '%s'", spelling(v))
}

// ListHint says how to turn v into a list of one.
func ListHint(v value.Value) string {
	switch v.Kind() {
	case value.Null:
		return "write [] for none, or remove the key"
	case value.Map:
		return `start each entry with "- "`
	}
	return fmt.Sprintf("write [%s]", expr.Excerpt(spelling(v)))
}

func anything(_ *checker, _ string, v value.Value) value.Value { return v }

func text(c *checker, name string, v value.Value) value.Value {
	c.expect(value.String, name, v, QuoteHint(v))
	return v
}

func mapping(c *checker, name string, v value.Value) value.Value {
	c.expect(value.Map, name, v, "")
	return v
}

func boolean(c *checker, name string, v value.Value) value.Value {
	word := strings.ToLower(v.Text())
	if v.Kind() == value.Int || v.Kind() == value.Float {
		word = strings.TrimSuffix(pyfmt.Str(v), ".0")
	}
	switch word {
	case "1", "t", "y", "on", "yes", "true":
		return value.NewBool(true).WithPosOf(v)
	case "0", "f", "n", "off", "no", "false":
		return value.NewBool(false).WithPosOf(v)
	}
	c.expect(value.Bool, name, v, "write true or false")
	return v
}

func orNull(check rule) rule {
	return func(c *checker, name string, v value.Value) value.Value {
		if v.IsNull() {
			return v
		}
		return check(c, name, v)
	}
}

func oneOf(choices ...string) rule {
	return func(c *checker, name string, v value.Value) value.Value {
		if v.Kind() != value.String || !slices.Contains(choices, v.Text()) {
			c.fail(v, choiceHint(v.Text(), choices), "%s cannot be %s", name, Describe(v))
		}
		return v
	}
}

func choiceHint(typed string, choices []string) string {
	if hint := suggest.Hint(typed, choices); hint != "" {
		return hint
	}
	return "use one of: " + strings.Join(choices, ", ")
}

func listOf(item rule) rule {
	return func(c *checker, name string, v value.Value) value.Value {
		if !c.expect(value.List, name, v, ListHint(v)) {
			return v
		}
		items, itemName := slices.Clone(v.Items()), "an entry of "+name
		for i := range items {
			items[i] = item(c, itemName, items[i])
		}
		return value.NewList(items...).WithPosOf(v)
	}
}

func textMapping(c *checker, name string, v value.Value) value.Value {
	c.expect(value.Map, name, v, "")
	for _, entry := range v.Entries() {
		if entry.Key.Kind() != value.String {
			text(c, "a key of "+name, entry.Key)
		} else if entry.Value.Kind() != value.String {
			text(c, name+"."+entry.Key.Text(), entry.Value)
		}
	}
	return v
}

// object is a mapping with these fields and no other.
func object(fields ...field) rule {
	return func(c *checker, name string, v value.Value) value.Value {
		entries, unknown := c.fields(name, v, fields)
		for _, entry := range unknown {
			key := pyfmt.Str(entry.Key)
			c.fail(entry.Key, choiceHint(key, keysOf(fields)), "%s has the unknown key %q", name, key)
		}
		return value.NewMap(entries...).WithPosOf(v)
	}
}

// openObject is a mapping whose other keys come after these fields.
func openObject(fields ...field) rule {
	return func(c *checker, name string, v value.Value) value.Value {
		entries, unknown := c.fields(name, v, fields)
		return value.NewMap(append(entries, unknown...)...).WithPosOf(v)
	}
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i := range fields {
		keys[i] = fields[i].key
	}
	return keys
}

func (c *checker) fields(name string, v value.Value, fields []field) (known, unknown []value.Entry) {
	if !c.expect(value.Map, name, v, "") {
		return nil, nil
	}
	known = make([]value.Entry, len(fields))
	for _, entry := range v.Entries() {
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == entry.Key.Text() }); i >= 0 {
			known[i] = entry
		} else {
			unknown = append(unknown, entry)
		}
	}
	for i := range fields {
		switch f := &fields[i]; {
		case !known[i].Key.IsNull():
			known[i].Value = f.rule(c, f.key, known[i].Value)
		case f.presence == defaulted:
			known[i] = value.Field(f.key, f.fallback)
		case f.presence == required:
			c.fail(v, "", "%s needs the key %q", name, f.key)
		}
	}
	return slices.DeleteFunc(known, func(e value.Entry) bool { return e.Key.IsNull() }), unknown
}

type variant struct {
	name string
	rule rule
}

// tagged is a mapping whose rule depends on the value of one key.
func tagged(key string, variants ...variant) rule {
	names := make([]string, len(variants))
	for i, v := range variants {
		names[i] = v.name
	}
	choice := oneOf(names...)
	return func(c *checker, name string, v value.Value) value.Value {
		tag, set := v.Lookup(key)
		switch i := slices.Index(names, tag.Text()); {
		case !c.expect(value.Map, name, v, ""):
		case !set:
			c.fail(v, choiceHint("", names), "%s needs the key %q", name, key)
		case i < 0:
			choice(c, key, tag)
		default:
			return variants[i].rule(c, name, v)
		}
		return v
	}
}

// A Schema completes parameters. It is safe for concurrent use.
type Schema struct {
	parameters rule
	lookupEnv  func(string) (string, bool)
}

// New returns a Schema that takes unset Vault settings from lookupEnv.
func New(lookupEnv func(string) (string, bool)) *Schema {
	return &Schema{parameters(), lookupEnv}
}

// Complete checks resolved parameters and returns them with kapitan, _kapitan_ and _reclass_ first, defaults filled in.
func (s *Schema) Complete(parameters value.Value) (value.Value, error) {
	c := checker{lookupEnv: s.lookupEnv}
	parameters = s.parameters(&c, "parameters", parameters)
	return parameters, errors.Join(c.errs...)
}

// Typos warns of keys in kapitan that nearly name a setting. Other unknown keys there are the user's own.
func Typos(parameters value.Value) (warnings []*diag.Diagnostic) {
	known := []string{"compile", "vars", "labels", "dependencies", "target_full_path", "secrets", "validate", "topics"}
	for _, entry := range parameters.Get("kapitan").Entries() {
		if key := entry.Key.Text(); !slices.Contains(known, key) {
			if hint := suggest.Hint(key, known); hint != "" {
				warnings = append(warnings, diag.Warningf(entry.Key.Pos(), "kapitan.%s is not a setting, and has no effect", key).WithHint(hint))
			}
		}
	}
	return warnings
}

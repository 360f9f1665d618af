package schema

import (
	"slices"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

type presence uint8

const (
	defaulted presence = iota
	required
	optional
)

// A Field is one key of a mapping. The checked mapping has its keys in the order of its fields.
type Field struct {
	key      string
	check    Rule
	fallback value.Value
	presence presence
}

// Need is a field that must be set.
func Need(key string, check Rule) Field { return Field{key: key, check: check, presence: required} }

// Maybe is a field that is null unless it is set.
func Maybe(key string, check Rule) Field { return Field{key: key, check: OrNull(check)} }

// Extra is a field that Kapitan lacks. It appears only when set, so that the inventory keeps Kapitan's bytes.
func Extra(key string, check Rule) Field {
	return Field{key: key, check: OrNull(check), presence: optional}
}

// With is a field with a default.
func With(key string, check Rule, fallback value.Value) Field {
	return Field{key: key, check: check, fallback: fallback}
}

// Flag is a boolean with a default. It may be null.
func Flag(key string, fallback bool) Field {
	return With(key, OrNull(Boolean), value.NewBool(fallback))
}

// StrictFlag is a boolean that is false by default, and may not be null.
func StrictFlag(key string) Field { return With(key, Boolean, value.NewBool(false)) }

// Word is a field whose default is a string.
func Word(key string, check Rule, fallback string) Field {
	return With(key, check, value.NewString(fallback))
}

// Table is a mapping that is empty by default. It may be null.
func Table(key string) Field { return With(key, OrNull(Mapping), value.NewMap()) }

// Nested is a field whose default is what its rule makes of an empty mapping.
func Nested(key string, check Rule) Field {
	return With(key, check, check(&Checker{}, key, value.NewMap()))
}

// Extend returns base with the changed fields in their place, and the new ones last.
func Extend(base []Field, changes ...Field) []Field {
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

// Object is a mapping with these fields and no other.
func Object(fields ...Field) Rule {
	return func(c *Checker, name string, v value.Value) value.Value {
		entries, unknown := c.fields(name, v, fields)
		for _, entry := range unknown {
			key := pyfmt.Str(entry.Key)
			c.Fail(entry.Key, choiceHint(key, keysOf(fields)), "%s has the unknown key %q", name, key)
		}
		return value.NewMap(entries...).WithPosOf(v)
	}
}

// OpenObject is a mapping whose other keys come after these fields.
func OpenObject(fields ...Field) Rule {
	return func(c *Checker, name string, v value.Value) value.Value {
		entries, unknown := c.fields(name, v, fields)
		return value.NewMap(slices.Insert(unknown, 0, entries...)...).WithPosOf(v)
	}
}

func keysOf(fields []Field) []string {
	keys := make([]string, len(fields))
	for i := range fields {
		keys[i] = fields[i].key
	}
	return keys
}

func (c *Checker) fields(name string, v value.Value, fields []Field) (known, unknown []value.Entry) {
	if !c.expect(value.Map, name, v, "") {
		return nil, nil
	}
	c.offer.keysIn(v, fields)
	known = make([]value.Entry, len(fields))
	for n, entry := range v.Entries() {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.key == entry.Key.Text() }); i >= 0 {
			known[i] = entry
		} else {
			unknown = append(slices.Grow(unknown, v.Len()-n+len(fields)), entry) // there may be many thousands
		}
	}
	for i := range fields {
		switch f := &fields[i]; {
		case !known[i].Key.IsNull():
			known[i].Value = f.check(c, f.key, known[i].Value)
		case f.presence == defaulted:
			known[i] = value.Field(f.key, f.fallback)
		case f.presence == required:
			c.Fail(v, "", "%s needs the key %q", name, f.key)
		}
	}
	return slices.DeleteFunc(known, func(e value.Entry) bool { return e.Key.IsNull() }), unknown
}

// A Variant is the fields that one kind of mapping adds to those of all kinds, or changes.
type Variant struct {
	Name   string
	Fields []Field
}

// Tagged is an Object whose fields depend on the value of one key.
func Tagged(key string, base []Field, variants ...Variant) Rule {
	names, rules := make([]string, len(variants)), make([]Rule, len(variants))
	for i, v := range variants {
		names[i], rules[i] = v.Name, Object(Extend(base, v.Fields...)...)
	}
	choice := OneOf(names...)
	return func(c *Checker, name string, v value.Value) value.Value {
		tag, set := v.Lookup(key)
		switch i := slices.Index(names, tag.Text()); {
		case !c.expect(value.Map, name, v, ""):
		case !set:
			c.offer.keysIn(v, base)
			c.Fail(v, choiceHint("", names), "%s needs the key %q", name, key)
		case i < 0:
			c.offer.keysIn(v, base)
			choice(c, key, tag)
		default:
			return rules[i](c, name, v)
		}
		return v
	}
}

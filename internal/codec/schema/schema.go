// Package schema checks settings and fills in their defaults. Each input type and
// ref backend describes its own settings with it.
package schema

import (
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Rule checks the value of the setting with that name, and returns it in its final form.
type Rule func(c *Checker, name string, v value.Value) value.Value

// Check applies the rule, and returns every fault that it finds.
func (r Rule) Check(name string, v value.Value) (value.Value, error) {
	var c Checker
	v = r(&c, name, v)
	return v, errors.Join(c.errs...)
}

// A Checker collects faults.
type Checker struct {
	errs  []error
	offer *offer // nil but for Choices
}

// Fail reports a fault at the position of a value.
func (c *Checker) Fail(at value.Value, hint, format string, args ...any) {
	c.errs = append(c.errs, diag.Errorf(at.Pos(), format, args...).WithHint(hint).About(at.Text()))
}

func (c *Checker) expect(kind value.Kind, name string, v value.Value, hint string) bool {
	if v.Kind() != kind {
		c.Fail(v, hint, "%s must be a %s, but is %s", name, kind, Describe(v))
	}
	return v.Kind() == kind
}

// Anything accepts every value.
func Anything(_ *Checker, _ string, v value.Value) value.Value { return v }

// Text is a string.
func Text(c *Checker, name string, v value.Value) value.Value {
	c.expect(value.String, name, v, QuoteHint(v))
	return v
}

// Mapping is a mapping with any entries.
func Mapping(c *Checker, name string, v value.Value) value.Value {
	c.expect(value.Map, name, v, "")
	return v
}

// Boolean is true or false, in any spelling that pydantic takes.
func Boolean(c *Checker, name string, v value.Value) value.Value {
	c.offer.at(v, "true", "false")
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

// OrNull also accepts null.
func OrNull(check Rule) Rule {
	return func(c *Checker, name string, v value.Value) value.Value {
		if v.IsNull() {
			return v
		}
		return check(c, name, v)
	}
}

// OneOf is one of these strings.
func OneOf(choices ...string) Rule {
	return func(c *Checker, name string, v value.Value) value.Value {
		if v.Kind() != value.String || !slices.Contains(choices, v.Text()) {
			c.offer.at(v, choices...)
			c.Fail(v, choiceHint(v.Text(), choices), "%s cannot be %s", name, Describe(v))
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

// ListOf is a list of such items.
func ListOf(item Rule) Rule {
	return func(c *Checker, name string, v value.Value) value.Value {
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

// TextMapping is a mapping of strings to strings.
func TextMapping(c *Checker, name string, v value.Value) value.Value {
	c.expect(value.Map, name, v, "")
	for _, entry := range v.Entries() {
		if entry.Key.Kind() != value.String {
			Text(c, "a key of "+name, entry.Key)
		} else if entry.Value.Kind() != value.String {
			Text(c, name+"."+entry.Key.Text(), entry.Value)
		}
	}
	return v
}

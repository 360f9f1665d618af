package schema

import "github.com/purser-dev/purser/pkg/value"

// Choices returns the keys or the values that the rule knows for the place where v has the placeholder.
func (r Rule) Choices(v value.Value, placeholder string) []string {
	c := Checker{offer: &offer{placeholder: placeholder}}
	r(&c, "", v)
	return c.offer.choices
}

// An offer collects what may stand for a placeholder. The nil offer collects nothing.
type offer struct {
	placeholder string
	choices     []string
}

func (o *offer) at(v value.Value, choices ...string) {
	if o != nil && v.Text() == o.placeholder {
		o.choices = append(o.choices, choices...)
	}
}

func (o *offer) keysIn(mapping value.Value, fields []Field) {
	if o == nil {
		return
	}
	if _, asked := mapping.Lookup(o.placeholder); asked {
		o.choices = append(o.choices, keysOf(fields)...)
	}
}

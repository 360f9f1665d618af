package validate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A message lists no more of an enum's values.
const valuesListed = 12

// A fault is one way in which a value breaks a schema. It never holds the value, which may be a secret.
type fault struct {
	path               []string
	pos                diag.Pos
	text, detail, hint string
	unknown            bool     // it is about a key, which the schema does not know
	missing            string   // the required key that the mapping at path lacks
	types              []string // if the type is wrong, those that are right
}

// diagnostic does not quote the line at the fault, since that would show the value.
func (f fault) diagnostic(prefix string, fallback diag.Pos) *diag.Diagnostic {
	return &diag.Diagnostic{Pos: cmp.Or(f.pos, fallback), Message: prefix + f.text, Detail: f.detail, Hint: f.hint, Private: true}
}

// with adds a line to the detail.
func (f fault) with(line string) fault {
	f.detail = strings.TrimPrefix(f.detail+"\n"+line, "\n")
	return f
}

func (in instance) fault(p place, format string, args ...any) fault {
	return fault{path: p.path, pos: p.written(), text: in.call(p) + " " + fmt.Sprintf(format, args...)}
}

// faults puts the library's tree of errors into words, less what a value that is not known yet may put right.
func (in instance) faults(failure *jsonschema.ValidationError, from *compiler) []fault {
	all := in.collect(failure, from)
	slices.SortFunc(all, func(a, b fault) int { return cmp.Or(slices.Compare(a.path, b.path), cmp.Compare(a.text, b.text)) })
	return slices.CompactFunc(all, func(a, b fault) bool { return a.text == b.text })
}

func (in instance) collect(failure *jsonschema.ValidationError, from *compiler) (all []fault) {
	p := in.at(failure.InstanceLocation...)
	if in.mayFit(p.Value, failure) {
		return nil
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range failure.Causes {
			all = append(all, in.collect(cause, from)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		return in.alternatives(p, failure.Causes, from)
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			all = append(all, in.unknown(in.member(p, name), from.properties(failure.SchemaURL)))
		}
	case *kind.FalseSchema:
		return []fault{in.unknown(p, nil)}
	case *kind.Required:
		for _, name := range k.Missing {
			all = append(all, in.missing(p, name))
		}
	case *kind.Type:
		return []fault{in.wrongType(p, k.Want)}
	case *kind.Enum:
		return []fault{in.notAmong(p, k.Want)}
	case *kind.Const:
		return []fault{in.notAmong(p, []any{k.Want})}
	case *kind.PropertyNames:
		if in.mayBe(value.NewString(k.Property)) == itself {
			return []fault{in.unknown(in.member(p, k.Property), nil)}
		}
	default:
		return []fault{in.fault(p, "%s", demand(k))}
	}
	return all
}

// mayFit reports whether what v stands for may meet the keyword that v itself does not.
func (in instance) mayFit(v value.Value, failure *jsonschema.ValidationError) bool {
	may := in.mayBe(v)
	fits := func(wanted any) bool {
		_, isString := wanted.(string)
		return may > anyString || may == anyString && isString || v.Kind() >= value.List && in.isOpen(v)
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Type:
		return may == anything || may == anyScalar && slices.ContainsFunc(k.Want, func(t string) bool { return t != "object" && t != "array" })
	case *kind.Enum:
		return slices.ContainsFunc(k.Want, fits)
	case *kind.Const:
		return fits(k.Want)
	case *kind.Pattern, *kind.Format, *kind.MinLength, *kind.MaxLength:
		return may != itself
	case *kind.Contains, *kind.MinContains:
		return in.isOpen(v)
	case *kind.Not, *kind.OneOf:
		return may != itself && len(failure.Causes) == 0
	}
	return false
}

// alternatives reports the faults of the only alternative that takes this type, or else the first of each.
func (in instance) alternatives(p place, causes []*jsonschema.ValidationError, from *compiler) []fault {
	if len(causes) == 0 {
		return []fault{in.fault(p, "fits several alternatives of the schema, and must fit only one")}
	}
	var types, reasons []string
	var last []fault
	for _, cause := range causes {
		switch found := in.faults(cause, from); {
		case len(found) == 0:
			return nil
		case found[0].types != nil && len(found[0].path) == len(p.path):
			types = append(types, found[0].types...)
		default:
			last, reasons = found, append(reasons, found[0].text)
		}
	}
	switch len(reasons) {
	case 0:
		return []fault{in.wrongType(p, types)}
	case 1:
		return last
	}
	f := in.fault(p, "fits none of the schema's alternatives")
	f.detail = strings.Join(reasons, "\nor: ")
	return []fault{f}
}

func (in instance) unknown(p place, known []string) fault {
	f := in.fault(p, "is not in the schema")
	if f.pos, f.unknown = cmp.Or(p.key.Pos(), f.pos), true; known != nil {
		f.hint = suggest.Hint(keyText(p.key), known)
	}
	return f
}

func (in instance) missing(parent place, name string) fault {
	f := in.fault(in.member(parent, name), "is required")
	if f.path, f.missing = parent.path, name; len(parent.path) > 0 {
		f.pos = cmp.Or(f.pos, parent.key.Pos(), parent.Pos())
	}
	var keys []string
	for _, entry := range parent.Entries() {
		keys = append(keys, keyText(entry.Key))
	}
	if near, ok := suggest.Typo(name, keys); ok {
		f.pos, f.hint = cmp.Or(in.member(parent, near).key.Pos(), f.pos), fmt.Sprintf("%q is set; %s", near, suggest.Meant(name))
	}
	return f
}

func (in instance) wrongType(p place, wanted []string) fault {
	words := map[string]string{
		"null": "null", "boolean": "a boolean", "integer": "an integer", "number": "a number", "string": "a string",
		"array": "a list", "list": "a list", "object": "a mapping", "mapping": "a mapping",
	}
	var right []string
	for _, t := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		right = append(right, words[t])
	}
	got := in.typed(p.Value).Kind()
	if _, isText := in.plain(p.Value).(string); isText && got == value.Float {
		words[got.String()] = ".inf or .nan"
	}
	f := in.fault(p, "must be %s, not %s", strings.Join(right, " or "), cmp.Or(words[got.String()], "a string"))
	switch f.types = wanted; {
	case got > value.Null && got < value.String && slices.Contains(wanted, "string"):
		f.hint = "put it in quotes"
	case in.mayBe(p.Value) == anyString:
		f.hint = "a tag stands for a string"
	}
	return f
}

func (in instance) notAmong(p place, wanted []any) fault {
	var texts, shown []string
	for _, one := range wanted {
		if text, isString := one.(string); isString {
			texts = append(texts, text)
		}
		written, _ := json.Marshal(one) // it was read as JSON
		shown = append(shown, string(written))
	}
	if len(shown) > valuesListed {
		shown = append(shown[:valuesListed], fmt.Sprintf("%d more", len(shown)-valuesListed))
	}
	f := in.fault(p, "must be %s", strings.Join(shown, " or "))
	if p.Kind() == value.String && len(wanted) > 1 {
		f.hint = suggest.Hint(p.Text(), texts)
	}
	return f
}

// demand says what a keyword asks of a value.
func demand(keyword jsonschema.ErrorKind) string {
	switch k := keyword.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have %d or more items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have %d or fewer items", k.Want)
	case *kind.MinProperties:
		return fmt.Sprintf("must have %d or more keys", k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("must have %d or fewer keys", k.Want)
	case *kind.UniqueItems:
		return fmt.Sprintf("has the same item at [%d] and [%d]", k.Duplicates[0], k.Duplicates[1])
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must be " + cmp.Or(formatWords()[k.Want], "in the format "+k.Want)
	case *kind.Dependency:
		return fmt.Sprintf("has %s, so it needs %s", k.Prop, strings.Join(k.Missing, " and "))
	case *kind.DependentRequired:
		return fmt.Sprintf("has %s, so it needs %s", k.Prop, strings.Join(k.Missing, " and "))
	case *kind.Not:
		return "is what the schema's not rules out"
	case *kind.RefCycle:
		return "cannot be checked, since the schema's $ref leads back to itself"
	}
	return "does not meet the schema's " + strings.Join(keyword.KeywordPath(), "/")
}

func decimal(r *big.Rat) string {
	f, _ := r.Float64()
	return strconv.FormatFloat(f, 'f', -1, 64)
}

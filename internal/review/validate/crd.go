package validate

import (
	"regexp"
	"slices"

	"github.com/purser-dev/purser/internal/review/manifest"
	"github.com/purser-dev/purser/pkg/value"
)

// A kindID is what an object's apiVersion and kind say.
type kindID struct{ apiVersion, kind string }

func (id kindID) String() string { return id.apiVersion + " " + id.kind }

func kindOf(d manifest.Document) kindID { return kindID{d.APIVersion(), d.KindName()} }

// definedBy returns the OpenAPI schema of each version that a CustomResourceDefinition describes.
func definedBy(d manifest.Document) map[kindID]value.Value {
	if d.KindName() != "CustomResourceDefinition" || d.APIVersion() != "apiextensions.k8s.io/v1" {
		return nil
	}
	spec, all := d.Get("spec"), map[kindID]value.Value{}
	for _, version := range spec.Get("versions").Items() {
		if openAPI := version.Get("schema").Get("openAPIV3Schema"); openAPI.Kind() == value.Map {
			all[kindID{spec.Get("group").Text() + "/" + version.Get("name").Text(), spec.Get("names").Get("kind").Text()}] = openAPI
		}
	}
	return all
}

// A jsonObject is a schema in the library's types.
type jsonObject = map[string]any

// fromCRD returns the JSON Schema, in draft 4, that refuses what the API server's strict validation does.
func fromCRD(openAPI value.Value) jsonObject {
	return structural(openAPI.With("x-kubernetes-embedded-resource", value.NewBool(true)))
}

// structural converts a schema that says which fields exist: the server prunes any other.
func structural(openAPI value.Value) jsonObject {
	s := constraints(openAPI, structural)
	if openAPI.Get("x-kubernetes-int-or-string").Bool() {
		s["type"] = []any{"integer", "string"}
	}
	if name, single := s["type"].(string); single && openAPI.Get("nullable").Bool() {
		s["type"] = []any{name, "null"}
	}
	switch others := openAPI.Get("additionalProperties"); {
	case others.Kind() == value.Map:
		s["additionalProperties"] = structural(others)
	case !others.Bool() && !openAPI.Get("x-kubernetes-preserve-unknown-fields").Bool():
		s["additionalProperties"] = false
	}
	if openAPI.Get("x-kubernetes-embedded-resource").Bool() {
		properties, _ := s["properties"].(jsonObject)
		properties["apiVersion"], properties["kind"] = jsonObject{"type": "string"}, jsonObject{"type": "string"}
		properties["metadata"] = jsonObject{"$ref": builtinURL + "meta.v1.ObjectMeta"}
	}
	return s
}

// alternative converts a schema inside allOf, anyOf, oneOf or not, which only constrains values.
func alternative(openAPI value.Value) jsonObject { return constraints(openAPI, alternative) }

func constraints(openAPI value.Value, inner func(value.Value) jsonObject) jsonObject {
	properties := jsonObject{}
	s := jsonObject{"properties": properties}
	for _, entry := range openAPI.Entries() {
		switch keyword, v := entry.Key.Text(), entry.Value; {
		case v.IsNull() || v.Kind() == value.List && v.Len() == 0:
		case keyword == "properties":
			for _, property := range v.Entries() {
				properties[keyText(property.Key)] = inner(property.Value)
			}
		case keyword == "items":
			s[keyword] = inner(v)
		case keyword == "not":
			s[keyword] = alternative(v)
		case keyword == "allOf" || keyword == "anyOf" || keyword == "oneOf":
			var all []any
			for _, item := range v.Items() {
				all = append(all, alternative(item))
			}
			s[keyword] = all
		case keyword == "required" || keyword == "enum":
			if kept := distinct(v, keyword, openAPI.Get("properties")); kept != nil {
				s[keyword] = kept
			}
		case carriesOver(keyword, v):
			s[keyword] = instance{asKubectl: true}.plain(v)
		}
	}
	return s
}

// distinct returns the items of enum or required, each once, as draft 4 wants them.
// The server fills in a default before it validates, and a null, which is dropped here, counts where it is allowed.
func distinct(list value.Value, keyword string, properties value.Value) (kept []any) {
	for _, item := range list.Items() {
		property, plain := properties.Get(item.Text()), instance{asKubectl: true}.plain(item)
		excused := keyword == "required" && (!property.Get("default").IsNull() || property.Get("nullable").Bool())
		if !excused && (item.Kind() >= value.List || !slices.Contains(kept, plain)) {
			kept = append(kept, plain)
		}
	}
	return kept
}

func carriesOver(keyword string, v value.Value) bool {
	switch keyword {
	case "type", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return true
	case "exclusiveMinimum", "exclusiveMaximum":
		return v.Bool()
	case "format": // the server is more lenient with the others than JSON Schema is
		return v.Text() == "byte" || v.Text() == "int32"
	case "pattern":
		_, err := regexp.Compile(v.Text())
		return err == nil
	}
	return false
}

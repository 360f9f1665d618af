package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"
)

// A schema is the part of JSON Schema that Go's types need.
type schema struct {
	Ref        string             `json:"$ref,omitempty"`
	Type       any                `json:"type,omitempty"` // a name, or a list of them
	Format     string             `json:"format,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Others     any                `json:"additionalProperties,omitempty"` // a schema, or false
	AnyOf      []*schema          `json:"anyOf,omitempty"`
}

type generator struct {
	*source
	schemas map[string]*schema
	err     error
}

// ownReader describes the types that have an UnmarshalJSON, and Go's own.
func (g *generator) ownReader(p *apiPackage, name string) *schema {
	switch name {
	case "string":
		return &schema{Type: "string"}
	case "bool":
		return &schema{Type: "boolean"}
	case "int32":
		return &schema{Type: "integer", Format: "int32"}
	case "int", "int64", "uint32", "uint64":
		return &schema{Type: "integer"}
	case "float32", "float64":
		return &schema{Type: "number"}
	}
	if strings.HasPrefix(p.path, "k8s.io/api/") {
		return nil
	}
	switch name {
	case "Quantity":
		return &schema{Type: []string{"string", "number"}, Format: "quantity"}
	case "IntOrString":
		return &schema{Type: []string{"string", "integer"}}
	case "Time", "MicroTime":
		return &schema{Type: "string", Format: "date-time"}
	case "Duration":
		return &schema{Type: "string"}
	case "RawExtension", "FieldsV1", "JSON":
		return &schema{}
	case "JSONSchemaPropsOrBool":
		return &schema{AnyOf: []*schema{g.named(p, "JSONSchemaProps"), {Type: "boolean"}}}
	case "JSONSchemaPropsOrArray", "JSONSchemaPropsOrStringArray":
		return &schema{AnyOf: []*schema{g.named(p, "JSONSchemaProps"), {Type: "array"}}}
	}
	return nil
}

// named returns a reference for a struct, and the schema itself for any other type.
func (g *generator) named(p *apiPackage, name string) *schema {
	if own := g.ownReader(p, name); own != nil {
		return own
	}
	declared := p.types[name]
	fields, isStruct := declared.Expr.(*ast.StructType)
	if !isStruct {
		return g.of(p, declared)
	}
	id := path.Base(path.Dir(p.path)) + "." + path.Base(p.path) + "." + name
	if g.schemas[id] == nil {
		g.schemas[id] = &schema{Type: "object", Properties: map[string]*schema{}, Others: false}
		g.addFields(g.schemas[id], p, fields, declared.file)
	}
	return &schema{Ref: id}
}

func (g *generator) of(p *apiPackage, d declaration) *schema {
	switch e := d.Expr.(type) {
	case *ast.Ident:
		return g.named(p, e.Name)
	case *ast.SelectorExpr:
		if other := g.imported(d.file, types.ExprString(e.X)); other != nil {
			return g.named(other, e.Sel.Name)
		}
	case *ast.StarExpr:
		return g.of(p, declaration{e.X, d.file})
	case *ast.MapType:
		return &schema{Type: "object", Others: g.of(p, declaration{e.Value, d.file})}
	case *ast.ArrayType:
		if types.ExprString(e.Elt) == "byte" {
			return &schema{Type: "string", Format: "byte"}
		}
		return &schema{Type: "array", Items: g.of(p, declaration{e.Elt, d.file})}
	}
	g.err = fmt.Errorf("%s has a type that is not known: %s", p.path, types.ExprString(d.Expr))
	return &schema{}
}

// addFields follows k8s.io/kube-openapi, but that a field with a default is never required.
func (g *generator) addFields(to *schema, p *apiPackage, fields *ast.StructType, file *ast.File) {
	for _, field := range fields.Fields.List {
		tag := strings.Split(reflect.StructTag(literal(field.Tag)).Get("json"), ",")
		if tag[0] == "-" || field.Names != nil && !field.Names[0].IsExported() {
			continue
		}
		described := g.of(p, declaration{field.Type, file})
		if tag[0] == "" && field.Names == nil {
			inlined := g.schemas[described.Ref]
			for name, property := range inlined.Properties {
				to.Properties[name] = cmp.Or(to.Properties[name], property)
			}
			to.Required = append(to.Required, inlined.Required...)
			continue
		}
		name := tag[0]
		if name == "" {
			name = field.Names[0].Name
		}
		to.Properties[name] = described
		optional := !marked(field, "required") && (marked(field, "optional") || slices.Contains(tag[1:], "omitempty"))
		if !optional && !marked(field, "default") {
			to.Required = append(to.Required, name)
		}
	}
}

func marked(field *ast.Field, marker string) bool {
	for line := range strings.Lines(field.Doc.Text()) {
		if name, _, _ := strings.Cut(strings.TrimSpace(line), "="); name == "+"+marker {
			return true
		}
	}
	return false
}

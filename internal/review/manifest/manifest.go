// Package manifest reads output files as kubectl does, and finds the Kubernetes objects in them.
package manifest

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// Parse reads a .json file as JSON, and any other as YAML. An error holds none of the text.
func Parse(name string, data []byte) ([]value.Value, error) {
	options := codec.ReadOptions{File: name, Private: true, Dialect: codec.Kubectl}
	if !strings.EqualFold(filepath.Ext(name), ".json") {
		return codec.ReadYAMLStream(data, options)
	}
	document, err := codec.ReadJSON(data, options)
	if err != nil {
		return nil, err
	}
	return []value.Value{document}, nil
}

// A Document is a Kubernetes object or other data.
type Document struct {
	value.Value
	Route []string // the indexes and keys that lead to it from the documents of its file
}

// APIVersion is empty if there is none, as are the other names.
func (d Document) APIVersion() string { return d.Get("apiVersion").Text() }

// KindName is the object's kind.
func (d Document) KindName() string { return d.Get("kind").Text() }

// Name is metadata.name.
func (d Document) Name() string { return d.Get("metadata").Get("name").Text() }

// Namespace is metadata.namespace.
func (d Document) Namespace() string { return d.Get("metadata").Get("namespace").Text() }

// IsObject reports whether d has all that identifies an object.
func (d Document) IsObject() bool {
	return d.APIVersion() != "" && d.KindName() != "" && d.Name() != ""
}

// Members returns the items of a List or of an array, and whether d is either.
func (d Document) Members() (all []Document, isList bool) {
	items, route := d.Value, d.Route
	if strings.HasSuffix(d.KindName(), "List") && !d.IsObject() {
		items, route, isList = d.Get("items"), slices.Concat(route, []string{"items"}), true
	}
	for i, item := range items.Items() {
		all = append(all, Document{item, slices.Concat(route, []string{strconv.Itoa(i)})})
	}
	return all, isList || d.Kind() == value.List
}

// Flatten returns the documents of a file, with each List and array replaced by its items.
func Flatten(documents []value.Value) []Document {
	return Document{Value: value.NewList(documents...)}.flatten(nil)
}

func (d Document) flatten(all []Document) []Document {
	members, isList := d.Members()
	if !isList {
		return append(all, d)
	}
	for _, member := range members {
		all = member.flatten(all)
	}
	return all
}

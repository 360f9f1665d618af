package jsonnet

import (
	"slices"
	"sync"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/pkg/value"
)

// partSize returns how many values a mapping with that many fields may hold and still be converted in one go.
// Of a larger one, only the fields that are read are converted. Such a field costs as much as several values.
func partSize(fields int) int { return 64 + 8*fields }

// Data is a value that enters Jsonnet piece by piece, as it is read. It keeps what was
// converted, so evaluations that follow one another may share it under one key.
type Data struct {
	Value value.Value // it has passed CheckData
	// If Keys is not nil, the value is instead an object with these fields, each the Data of a further key.
	Keys map[string]string

	converted *module
}

func (d *Data) module(name string) module {
	if d.converted == nil {
		d.converted = &module{name: name}
		d.converted.tree = d.converted.dataTree(d)
	}
	return *d.converted
}

// A module is what a link leads to. Data is cheaper as the result of a native than as a tree,
// so a tree may fetch parts by number.
type module struct {
	name  string // what the VM calls it
	tree  ast.Node
	parts []func() any
}

func (m *module) part(convert func() any) ast.Node {
	m.parts = append(m.parts, convert)
	return call(link(nativeLink, "$part"), text(m.name), number(float64(len(m.parts)-1)))
}

func (m *module) dataTree(data *Data) ast.Node {
	if data.Keys == nil {
		return m.valueTree(data.Value)
	}
	fields := make([]ast.DesugaredObjectField, 0, len(data.Keys))
	for name, key := range data.Keys {
		fields = append(fields, field(name, link(dataLink, key)))
	}
	return &ast.DesugaredObject{Fields: fields}
}

func (m *module) valueTree(v value.Value) ast.Node {
	if v.Kind() == value.String {
		return text(v.Text())
	}
	entries := v.Entries()
	if v.Kind() != value.Map || spend(partSize(len(entries)), v) >= 0 || slices.ContainsFunc(entries, hasOtherKey) {
		return m.part(sync.OnceValue(func() any { return ToJsonnet(v) }))
	}
	fields := make([]ast.DesugaredObjectField, len(entries))
	for i, entry := range entries {
		fields[i] = field(entry.Key.Text(), m.valueTree(entry.Value))
	}
	return &ast.DesugaredObject{Fields: fields}
}

// Two keys that are not both strings may have one name in Jsonnet, which an object expression refuses.
func hasOtherKey(entry value.Entry) bool { return entry.Key.Kind() != value.String }

// spend returns the budget less the number of values in v, or something negative.
func spend(budget int, v value.Value) int {
	if v.Kind() < value.List {
		return budget
	}
	budget -= v.Len()
	for _, item := range v.Items() {
		if budget >= 0 {
			budget = spend(budget, item)
		}
	}
	for _, entry := range v.Entries() {
		if budget >= 0 {
			budget = spend(budget, entry.Value)
		}
	}
	return budget
}

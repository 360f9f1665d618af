package jsonnet

import (
	"bytes"
	"encoding/json"

	"github.com/google/go-jsonnet/ast"
)

// The top of a file is lazy, since it may be a large table in which each target looks up one entry.
const lazyJSONLevels = 3

// jsonTree reads an imported file that is plain JSON, which the Jsonnet parser takes several times as long over.
// It returns nil for all else, and for JSON that Jsonnet reads differently: surrogate escapes and repeated keys.
func (m *module) jsonTree(source []byte) ast.Node {
	var document any
	if bytes.Contains(source, []byte(`\ud`)) || bytes.Contains(source, []byte(`\uD`)) ||
		json.Unmarshal(source, &document) != nil || countFields(document) != countColons(source) {
		return nil
	}
	return m.decodedTree(document, lazyJSONLevels)
}

func (m *module) decodedTree(v any, levels int) ast.Node {
	object, ok := v.(map[string]any)
	if !ok || levels == 0 || countFields(v) <= partSize(len(object)) {
		return m.part(func() any { return v })
	}
	fields := make([]ast.DesugaredObjectField, 0, len(object))
	for name, child := range object {
		fields = append(fields, field(name, m.decodedTree(child, levels-1)))
	}
	return &ast.DesugaredObject{Fields: fields}
}

func countFields(v any) (count int) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			count += countFields(item)
		}
	case map[string]any:
		for _, item := range v {
			count += 1 + countFields(item)
		}
	}
	return count
}

// countColons counts outside the strings of valid JSON.
func countColons(source []byte) (count int) {
	inString := false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == ':' && !inString:
			count++
		}
	}
	return count
}

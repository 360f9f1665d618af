package jsonnet

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lang/jsonnet/syntax"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func stdParseJSON(c call) val {
	if c.Mode == CPP && syntax.HasBrokenPair(c.string(0)) {
		panic(unreadable(c, "its argument", syntax.ErrBrokenPair))
	}
	c.spend(c.text(0).size(), itemWork)
	// C++ reads -0 as an integer, which has no sign.
	v, err := codec.ReadJSON([]byte(c.string(0)), codec.ReadOptions{Private: true, Doubles: c.Mode == Go})
	return parsed(c, "its argument", v, err)
}

func parsed(c call, what string, v value.Value, err error) val {
	if err == nil {
		err = CheckData(v, "text")
	}
	if err != nil {
		panic(unreadable(c, what, err))
	}
	return convert(&v)
}

// unreadable moves the position of an error, which is in no file, into its message.
func unreadable(c call, what string, err error) *failure {
	d := diag.All(err)[0]
	if d.Pos.Line > 0 {
		what = fmt.Sprintf("line %d of %s", d.Pos.Line, what)
	}
	return failf(nil, "std.%s cannot read %s: %s", c.signature.name, what, strings.ReplaceAll(d.Message, "\n", " "))
}

// stdParseYAML gives an array if the text has a --- line, even of one document.
func stdParseYAML(c call) val {
	read := readAsGo
	if c.Mode == CPP {
		read = readAsCPP
	}
	c.spend(c.text(0).size(), 4*itemWork)
	texts, isStream := splitDocuments(string(files.Text([]byte(c.string(0)))))
	documents := c.arrayOf(len(texts), func(i int) val {
		c.poll()
		v, err := read([]byte(texts[i]))
		return parsed(c, fmt.Sprintf("document %d", i+1), v, err)
	})
	switch {
	case isStream || len(texts) > 1:
		return documents
	case len(texts) == 0:
		return nullValue
	}
	return documents.items[0]
}

// splitDocuments also reports whether there is a --- line. Comments before one are not a document.
func splitDocuments(source string) (documents []string, isStream bool) {
	var current strings.Builder
	hasContent := false
	finish := func() {
		if hasContent {
			documents = append(documents, current.String())
		}
		current.Reset()
		hasContent = false
	}
	for line := range strings.Lines(source) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if isMarker(line, "---") {
			isStream = true
			finish()
		}
		current.WriteString(line + "\n")
		if rest := strings.TrimSpace(line); isMarker(line, "...") {
			finish()
		} else if rest != "" && rest[0] != '#' && line[0] != '%' {
			hasContent = true
		}
	}
	finish()
	return documents, isStream
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// readAsGo uses the library that go-jsonnet uses, since its types are neither YAML 1.1's nor 1.2's.
func readAsGo(document []byte) (value.Value, error) {
	asJSON, err := yaml.YAMLToJSON(document)
	if err != nil {
		return value.Value{}, err
	}
	return codec.ReadJSON(asJSON, codec.ReadOptions{Private: true, Doubles: true})
}

func readAsCPP(document []byte) (value.Value, error) {
	v, err := codec.ReadYAML(document, codec.ReadOptions{Private: true, Dialect: codec.Untyped})
	if v.Style() == value.Bare && v.Text() == "" {
		return value.Value{}, err
	}
	return typedAsCPP(v), err
}

// typedAsCPP gives a type only to the plain values that are JSON.
func typedAsCPP(v value.Value) value.Value {
	switch {
	case v.Kind() == value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = typedAsCPP(item)
		}
		return value.NewList(items...)
	case v.Kind() == value.Map:
		entries := make([]value.Entry, v.Len())
		for i, entry := range v.Entries() {
			entries[i] = value.Entry{Key: entry.Key.WithStyle(value.AnyStyle), Value: typedAsCPP(entry.Value)}
		}
		return value.NewMap(entries...)
	case v.Style() == value.Bare && isJSONToCPP(v.Text()):
		if typed, err := codec.ReadJSON([]byte(v.Text()), codec.ReadOptions{}); err == nil {
			return typed
		}
	}
	return v.WithStyle(value.AnyStyle)
}

// isJSONToCPP reports whether a plain scalar is worth reading as JSON. An exponent needs a sign.
func isJSONToCPP(word string) bool {
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(word), "e")
	isNumber := hasOnly(mantissa, digits+"-.") && (!hasExponent || strings.ContainsAny(exponent, "+-") && mantissa != "0")
	return isNumber || word == "true" || word == "false" || word == "null"
}

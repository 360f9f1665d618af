package rewrite

import (
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// A role is what a value is to Kubernetes, which follows from the keys above it.
type role uint8

const (
	outside   role = iota // in no Kubernetes object
	documents             // a list whose items may be objects
	document              // an object, if it has apiVersion and kind
	inside                // in an object, with no meaning of its own
	template
	metadata
	serviceSpec
	containers
	container
	envList
	envVar
	stringList // args and command
	stringMap  // labels, annotations and selectors
	fileMap    // a ConfigMap's data and a Secret's stringData
	secretData

	// The roles of scalars come last.
	stringField
	fileEntry   // a string field whose key is a file name
	secretEntry // base64
)

func (p role) takesOnlyStrings() bool { return p == stringField || p == fileEntry }

// rootRole returns the role of a file's value: one document, or a list of them.
func rootRole(v value.Value) role {
	if v.Kind() == value.List {
		return documents
	}
	return document
}

// item returns the role of the items of a list at p.
func (p role) item() role {
	switch p {
	case outside, document:
		return outside
	case documents:
		return document
	case containers:
		return container
	case envList:
		return envVar
	case stringList:
		return stringField
	}
	return inside
}

// hasFields reports whether a scalar in the mapping at p may have a role.
func (p role) hasFields() bool { return p == envVar || p >= stringMap }

// ofScalar returns the role of a scalar under key in the mapping at p.
func (p role) ofScalar(key *value.Value) role {
	switch {
	case p == secretData:
		return secretEntry
	case p == fileMap:
		return fileEntry
	case p == stringMap, p == envVar && key.Text() == "value":
		return stringField
	}
	return outside // only those fields matter
}

// member returns the role of the list or mapping under key in the mapping at p.
func (p role) member(mapping *value.Value, key string) role {
	switch {
	case key == "data" && mapping.Get("kind").Text() == "Secret":
		return secretData
	case p == outside || p == documents:
		return outside
	case p == document:
		return topMember(mapping.Get("kind").Text(), key)
	case p == template && key == "metadata":
		return metadata
	case p == metadata && (key == "labels" || key == "annotations"), p == serviceSpec && key == "selector":
		return stringMap
	case p == container && key == "env":
		return envList
	case p == container && (key == "args" || key == "command"):
		return stringList
	}
	return anywhere(key)
}

func topMember(kind, key string) role {
	switch {
	case key == "metadata":
		return metadata
	case key == "spec" && kind == "Service":
		return serviceSpec
	case key == "data" && kind == "ConfigMap", key == "stringData" && kind == "Secret":
		return fileMap
	case key == "items" && strings.HasSuffix(kind, "List"):
		return documents
	}
	return anywhere(key)
}

// anywhere returns the role that a key opens at any depth of an object.
func anywhere(key string) role {
	switch key {
	case "containers", "initContainers", "ephemeralContainers":
		return containers
	case "matchLabels", "nodeSelector":
		return stringMap
	case "template":
		return template
	case "openAPIV3Schema":
		// Here these keys hold the fields' schemas, as in nodeSelector: {nullable: true}.
		return outside
	}
	return inside
}

// IsPlaceholder reports whether s is wholly one name for a later step to replace, such as ${PORT}.
func IsPlaceholder(s string) bool {
	if s == "" || s[0] != '+' && s[0] != '$' && s[0] != '#' && s[0] != '_' {
		return false
	}
	for _, form := range [...][2]string{{"++", "++"}, {"$(", ")"}, {"${", "}"}, {"$", ""}, {"#{", "}#"}, {"__", "__"}} {
		if rest, opens := strings.CutPrefix(s, form[0]); opens {
			if name, closes := strings.CutSuffix(rest, form[1]); closes && isPlaceholderName(name) {
				return true
			}
		}
	}
	return false
}

func isPlaceholderName(name string) bool {
	for i, c := range []byte(name) {
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_'
		if !letter && (i == 0 || (c < '0' || c > '9') && c != '.' && c != '-') {
			return false
		}
	}
	return name != ""
}

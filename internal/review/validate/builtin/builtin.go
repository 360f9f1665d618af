// Package builtin holds JSON Schemas for Kubernetes' own kinds. examples/kubecheck/schemagen generates them from
// the API types of Kubernetes, which are under the Apache License 2.0.
package builtin

import (
	"compress/gzip"
	_ "embed"
	"io"
	"strings"
)

//go:embed kubernetes.tsv.gz
var packed string

// Schemas are JSON texts, so that only those in use are parsed.
type Schemas struct {
	Version string // of Kubernetes
	// ByName has each kind as in "apps/v1 Deployment", and each type as a $ref names it.
	ByName map[string]string
	// Kinds lists those of each apiVersion.
	Kinds map[string][]string
}

// Text returns what the generator wrote.
func Text() (string, error) {
	unpacker, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(unpacker)
	return string(text), err
}

// Open unpacks the schemas.
func Open() (Schemas, error) {
	text, err := Text()
	version, lines, _ := strings.Cut(text, "\n")
	s := Schemas{Version: version, ByName: map[string]string{}, Kinds: map[string][]string{}}
	for line := range strings.Lines(lines) {
		name, schema, _ := strings.Cut(line, "\t")
		s.ByName[name] = schema
		if apiVersion, kind, isKind := strings.Cut(name, " "); isKind {
			s.Kinds[apiVersion] = append(s.Kinds[apiVersion], kind)
		}
	}
	return s, err
}

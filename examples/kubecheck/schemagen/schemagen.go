// Command schemagen writes the Kubernetes schemas that purser embeds, from the Go source of Kubernetes' API types.
// To move to another version, go get the modules below at it, and run go generate.
package main

//go:generate go run . ../../../internal/review/validate/builtin/kubernetes.tsv.gz

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: schemagen FILE")
	}
	text, err := generate()
	if err == nil {
		err = write(os.Args[1], text)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func write(path, text string) error {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // that level exists
	_, err := io.WriteString(packer, text)
	return errors.Join(err, packer.Close(), os.WriteFile(path, packed.Bytes(), 0o644))
}

// generate returns the format that package builtin reads: the version, and then a name and its schema on each line.
func generate() (string, error) {
	source, err := load("k8s.io/api/...", "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1",
		"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1")
	if err != nil {
		return "", err
	}
	g := generator{source: source, schemas: map[string]*schema{}}
	for _, p := range source.packages {
		for _, kind := range p.kinds {
			g.schemas[p.apiVersion()+" "+kind] = g.named(p, kind)
		}
	}
	if g.err != nil {
		return "", g.err
	}
	var b strings.Builder
	fmt.Fprintln(&b, source.version)
	for _, name := range slices.Sorted(maps.Keys(g.schemas)) {
		line, err := json.Marshal(g.schemas[name])
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "%s\t%s\n", name, line)
	}
	return b.String(), nil
}

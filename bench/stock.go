package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/inventory/loader"
)

// The parts of the stock baseline. Each runs in a process of its own, with Go's default collector.
const (
	stockSetUp = "set-up" // load the inventory; its time is subtracted
	stockFleet = "fleet"  // and then evaluate the fleet
	stockFile  = "file"   // evaluate one file and print it
)

func runStock(part, file, library string) error {
	if part == stockFile {
		vm := jsonnet.MakeVM()
		vm.Importer(&jsonnet.FileImporter{JPaths: []string{library}})
		printed, err := vm.EvaluateFile(file)
		fmt.Print(printed)
		return err
	}
	documents, err := loadDocuments()
	if err != nil || part == stockSetUp {
		return err
	}
	for _, document := range documents {
		for _, component := range []string{"namespace", "services", "dns"} {
			if err := evaluateStock("components/"+component+".jsonnet", document); err != nil {
				return err
			}
		}
	}
	return nil
}

func loadDocuments() ([]any, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	all, err := loader.Open(loader.Options{Dir: dir, Path: "inventory", Types: wiring.Settings(wiring.Registry(dir, os.LookupEnv))})
	if err != nil {
		return nil, err
	}
	var documents []any
	for _, name := range all.Names() {
		target, err := all.Load(context.Background(), name)
		if err != nil {
			return nil, err
		}
		var document any
		text, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true}, target.Document)
		if err == nil {
			err = json.Unmarshal(text, &document)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// evaluateStock is the plain way to use go-jsonnet: a new VM for each file, whose JSON is parsed and encoded as YAML.
func evaluateStock(file string, document any) error {
	vm := jsonnet.MakeVM()
	vm.Importer(&stockImporter{
		FileImporter: jsonnet.FileImporter{JPaths: []string{"."}},
		library:      jsonnet.MakeContents("{ inventory(target=null):: std.native('inventory')(target) }"),
	})
	vm.NativeFunction(&jsonnet.NativeFunction{Name: "inventory", Params: ast.Identifiers{"target"}, Func: func([]any) (any, error) {
		return document, nil
	}})
	printed, err := vm.EvaluateFile(file)
	if err != nil {
		return err
	}
	var outputs map[string]any
	if err := json.Unmarshal([]byte(printed), &outputs); err != nil {
		return err
	}
	for _, output := range outputs {
		if err := yaml.NewEncoder(io.Discard).Encode(output); err != nil {
			return err
		}
	}
	return nil
}

type stockImporter struct {
	jsonnet.FileImporter
	library jsonnet.Contents
}

func (i *stockImporter) Import(from, name string) (jsonnet.Contents, string, error) {
	if name == "lib/kapitan.libjsonnet" {
		return i.library, name, nil
	}
	return i.FileImporter.Import(from, name)
}

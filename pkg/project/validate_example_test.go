package project_test

import (
	"context"
	"fmt"
	"os"

	"github.com/purser-dev/purser/pkg/project"
)

func ExampleProject_Validate() {
	dir := scratchProject(map[string]string{
		"inventory/targets/prod.yml": "parameters: {kapitan: {compile: [{input_type: jsonnet, input_paths: [main.jsonnet], output_path: .}]}}",
		"main.jsonnet":               "{web: {apiVersion: 'v1', kind: 'Service', metadata: {name: 'web'}, spec: {port: []}}}",
	})
	defer os.RemoveAll(dir)
	p, err := project.Open(project.Options{Dir: dir})
	must(err)

	validation, err := p.Validate(context.Background(), project.ValidateOptions{})
	must(err)
	fmt.Println(validation.Errors(), "error in", validation.Objects, "object")
	for _, found := range validation.Findings {
		fmt.Println(found, "-", found.Hint)
	}
	// Output:
	// 1 error in 1 object
	// main.jsonnet:1:75: Service web: spec.port is not in the schema - did you mean "ports"?
}

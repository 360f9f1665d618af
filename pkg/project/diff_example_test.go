package project_test

import (
	"context"
	"fmt"
	"os"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
)

// Without Against, the same call compares every target with the commit that Revision names.
func ExampleProject_Diff() {
	dir := scratchProject(map[string]string{
		"inventory/classes/web.yml":  "parameters: {kapitan: {compile: [{input_type: jinja2, input_paths: [web.yaml], output_path: .}]}}",
		"inventory/targets/dev.yml":  "classes: [web]\nparameters: {replicas: 1}",
		"inventory/targets/prod.yml": "classes: [web]\nparameters: {replicas: 3}",
		"web.yaml":                   "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: {{ inventory.parameters.replicas }}",
	})
	defer os.RemoveAll(dir)
	p, err := project.Open(project.Options{Dir: dir})
	must(err)

	options := compile.DiffOptions{Against: "dev"}
	options.Targets = []string{"prod"}
	diff, err := p.Diff(context.Background(), options)
	must(err)
	for _, d := range diff.Differences {
		fmt.Println(d.Object, d.Path, d.Old.Digits(), d.New.Digits(), d.Causes[0].File, d.Causes[0].Line)
	}
	// Output: Deployment web spec.replicas 1 3 inventory/targets/prod.yml 2
}

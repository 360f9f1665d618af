package project_test

import (
	"context"
	"fmt"
	"os"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
)

// Get a target's files without writing them.
func ExampleProject_Render() {
	dir := scratchProject(map[string]string{
		"inventory/targets/prod.yml": `
parameters:
  kapitan:
    compile:
      - {input_type: jsonnet, input_paths: [app.jsonnet], output_path: .}
`,
		"app.jsonnet": `{config: {port: '6379'}}`,
	})
	defer os.RemoveAll(dir)

	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	files, _, err := p.Render(context.Background(), compile.Options{NoCache: true})
	must(err)

	for _, file := range files {
		fmt.Printf("# %s\n%s", file.Path, file.Data)
	}
	// Output:
	// # prod/config.yaml
	// port: '6379'
}

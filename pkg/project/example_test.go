package project_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/refs"
)

// hexBackend stands for a backend that encrypts.
type hexBackend struct{}

func (hexBackend) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	return refs.Record{Data: hex.EncodeToString(draft.Value), Base64: draft.Base64}, nil
}

func (hexBackend) Open(_ context.Context, record refs.Record) ([]byte, error) {
	return hex.DecodeString(record.Data)
}

// Compile a project with a ref backend of your own.
func Example() {
	dir := scratchProject(map[string]string{
		"inventory/targets/prod.yml": `
parameters:
  password: ?{hex:db/password}
  kapitan:
    compile:
      - {input_type: jsonnet, input_paths: [app.jsonnet], output_path: .}
`,
		"app.jsonnet": `
local p = (import 'lib/kapitan.libjsonnet').inventory().parameters;
{config: {password: p.password, port: '6379'}}
`,
		"refs/db/password": "data: 6f70656e20736573616d65\ntype: hex\n",
	})
	defer os.RemoveAll(dir)

	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	must(p.Registry().Register("hex", hexBackend{}))
	result, err := p.Compile(context.Background(), compile.Options{Reveal: true, NoCache: true})
	must(err)

	for _, change := range result.Changes {
		data, err := os.ReadFile(filepath.Join(dir, "compiled", change.Path))
		must(err)
		fmt.Printf("# %s\n%s", change.Path, data)
	}
	// Output:
	// # prod/config.yaml
	// password: open sesame
	// port: '6379'
}

// Open obeys .kapitan, as the command does.
func ExampleOpen() {
	dir := scratchProject(map[string]string{
		".kapitan":                 "global: {inventory-path: conf}",
		"conf/targets/prod.yml":    "parameters: {}",
		"conf/targets/staging.yml": "parameters: {}",
	})
	defer os.RemoveAll(dir)

	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	fmt.Println(p.Targets(context.Background(), compile.Selection{}))
	// Output: [prod staging] <nil>
}

// Show what went wrong as the command would.
func ExampleProject_Print() {
	dir := scratchProject(map[string]string{
		"inventory/classes/common.yml": "parameters: {}",
		"inventory/targets/prod.yml":   "classes: [comon]",
	})
	defer os.RemoveAll(dir)

	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	result, err := p.Compile(context.Background(), compile.Options{NoCache: true})
	must(p.Print(os.Stdout, append(result.Warnings, diag.All(err)...)...))
	// Output:
	// inventory/targets/prod.yml:1:11: error: there is no class "comon"
	//   in target prod
	//   1 | classes: [comon]
	//     |           ^
	//   hint: did you mean "common"?
}

// scratchProject writes files into a new folder.
func scratchProject(files map[string]string) (dir string) {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	must(os.CopyFS(dir, tree))
	return dir
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

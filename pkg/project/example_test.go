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
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(dir)
	must(os.CopyFS(dir, fstest.MapFS{
		"inventory/targets/prod.yml": {Data: []byte(`
parameters:
  password: ?{hex:db/password}
  kapitan:
    compile:
      - {input_type: jsonnet, input_paths: [app.jsonnet], output_path: .}
`)},
		"app.jsonnet": {Data: []byte(`
local p = (import 'lib/kapitan.libjsonnet').inventory().parameters;
{config: {password: p.password, port: '6379'}}
`)},
		"refs/db/password": {Data: []byte("data: 6f70656e20736573616d65\ntype: hex\n")},
	}))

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

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

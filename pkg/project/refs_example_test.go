package project_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/refs"
)

// projectWithRefs has one target, whose output is a generated password and a token that someone must store.
func projectWithRefs() (p *project.Project, dir string) {
	dir = scratchProject(map[string]string{
		"inventory/targets/prod.yml": "parameters: {kapitan: {compile: [{input_type: jsonnet, input_paths: [main.jsonnet], output_path: .}]}}",
		"main.jsonnet":               "{app: {login: '?{base64:login||basicauth:ann:plum}', token: '?{base64:token}'}}",
		"refs/token":                 "{type: base64, data: NjM3OQ==}",
		"refs/old":                   "{type: plain, data: x}",
	})
	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	return p, dir
}

// Compile with tags, and fill in the secrets only to deploy.
func ExampleProject_Reveal() {
	p, dir := projectWithRefs()
	defer os.RemoveAll(dir)

	_, err := p.Compile(context.Background(), compile.Options{NoCache: true})
	must(err)
	revealed, err := p.Reveal(context.Background(), refs.RevealOptions{Input: refs.Input{Path: "compiled/prod"}})
	must(err)
	fmt.Printf("%s", revealed.Data)
	// Output:
	// ---
	// login: YW5uOnBsdW0=
	// token: '6379'
}

func ExampleProject_WriteRef() {
	p, dir := projectWithRefs()
	defer os.RemoveAll(dir)

	report, err := p.WriteRef(context.Background(), refs.WriteOptions{Ref: "base64:token", Value: refs.Input{Reader: strings.NewReader("s3cret")}})
	must(err)
	revealed, err := p.RevealText(context.Background(), "Bearer ?{base64:token}")
	must(err)
	fmt.Printf("%s: %s\n", report.Changes[0].Action, revealed.Data)
	// Output: replaced: Bearer s3cret
}

func ExampleProject_ListRefs() {
	p, dir := projectWithRefs()
	defer os.RemoveAll(dir)

	listing, err := p.ListRefs(context.Background(), refs.ListOptions{})
	must(err)
	for _, entry := range listing.Entries {
		fmt.Println(entry.Path, entry.Status, entry.Targets)
	}
	// Output:
	// login missing [prod]
	// old unused []
	// token present [prod]
}

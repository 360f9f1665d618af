package helm

import (
	"cmp"
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A release is what a step renders each of its charts with.
type release struct {
	host      input.Host
	command   proc.Command
	params    params
	sheets    []sheet
	oneStream bool // helm prints all documents, in place of writing files
}

func newRelease(ctx context.Context, host input.Host, s chartSettings, oneStream bool) (release, error) {
	r := release{host: host}
	given, err := host.Reveal(ctx, s.params, input.EnvRefs)
	if err != nil {
		return r, err
	}
	if r.params, err = parseParams(given, s.kubeVersion, host.Warn); err != nil {
		return r, err
	}
	r.oneStream = oneStream || r.params.outputFile != ""
	if renderer := given.Get("post_renderer"); textOf(renderer) != "" && !r.oneStream {
		return r, diag.Errorf(renderer.Pos(), "post_renderer needs output_file: helm may skip a post-renderer when it writes a file for each template").
			WithHint("add output_file to helm_params, or patch the objects in a kustomize step")
	}
	if s.values.Len() > 0 {
		r.sheets = append(r.sheets, sheet{tree: s.values})
	}
	for _, file := range s.valuesFiles {
		r.sheets = append(r.sheets, sheet{path: file})
	}
	r.command, err = proc.Helm(s.program)
	// Helm would ask the shell and then the kubeconfig. The namespace of helm_params beats this.
	r.command.Env = append(os.Environ(), "HELM_NAMESPACE=default")
	return r, err
}

// A chart is one chart of a release, ready to be rendered as often as its tags need.
type chart struct {
	release
	source string // its folder, for the Host
	dir    string // and for helm
	reach  reach
	copy   []input.File // what is rendered in its place, if reach is not nowhere
	reads  []input.Read
	slots  []*slot
	tags   map[string][]input.Ref // by the string that holds them
}

// A rendering is the text of each file that helm gave. Its standard output is one file without a name.
type rendering []input.File

func (r rendering) text(name string) (string, bool) {
	i := slices.IndexFunc(r, func(file input.File) bool { return file.Name == name })
	if i < 0 {
		return "", false
	}
	return string(r[i].Data), true
}

const outputFolder = "rendered"

// run renders the chart with text in place of each tag. note is a comment for the values, which makes it another run.
func (c *chart) run(ctx context.Context, text func(*slot) string, note string) (rendering, error) {
	scratch := c.host.Settings().ScratchDir
	p := input.Program{Command: c.command, Reads: c.reads, Version: []string{"version"}}
	p.Label = "helm template " + c.host.Display(c.dir)
	p.Args = append([]string{"template"}, c.params.flags...)
	dir := c.dir
	if c.reach != nowhere {
		p.Given, dir = slices.Clip(c.copy), filepath.Join(scratch, copyFolder)
	}
	for i, s := range c.sheets {
		if s.tree.IsNull() {
			p.Args = append(p.Args, "--values", s.argument)
			continue
		}
		values, err := c.filled(s.tree, text)
		if err != nil {
			return nil, err
		}
		name := "helm_values_" + strconv.Itoa(i+1) + ".yaml"
		p.Given = append(p.Given, input.File{Name: name, Data: append(tool.QuotedYAML(values), note...)})
		p.Args = append(p.Args, "--values", oneItem(filepath.Join(scratch, name)))
	}
	if !c.oneStream {
		p.Collect = outputFolder
		p.Args = append(p.Args, "--output-dir", filepath.Join(scratch, outputFolder))
	}
	if strings.HasPrefix(c.params.name, "-") {
		p.Args = append(p.Args, "--")
	}
	p.Args = append(p.Args, cmp.Or(c.params.name, "--generate-name"), dir)
	result, err := c.host.Run(ctx, p)
	if c.oneStream {
		result.Files = rendering{{Data: result.Stdout}}
	}
	return result.Files, tool.HintIf(err, "missing in charts/ directory", "run: helm dependency build "+c.host.Display(c.dir))
}

// shown returns the name of a rendered file for messages.
func (c *chart) shown(name string) string {
	return "helm's output " + cmp.Or(name, "for "+c.host.Display(c.dir))
}

func (c *chart) documents(name string, text []byte) ([]value.Value, error) {
	return tool.Documents(text, c.shown(name), c.host.Settings().Quoting)
}

func (c *chart) parse(r rendering) ([]manifest, error) {
	parsed := make([]manifest, len(r))
	for i, file := range r {
		documents, err := c.documents(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		parsed[i] = manifest{name: file.Name, documents: documents}
	}
	return parsed, nil
}

// oneItem keeps a path in one piece: helm reads the argument of --values as a line of CSV.
func oneItem(path string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{{path}}) // a Builder cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}

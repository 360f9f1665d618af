// Package helm is the input type that renders charts with the user's helm program.
package helm

import (
	"cmp"
	"context"
	"encoding/csv"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the helm input type.
func New() input.Type {
	return input.Type{
		Name:   "helm",
		Fields: fields(),
		Start:  func(host input.Host) input.Input { return charts{host} },
	}
}

// A Chart is a chart's folder and what to render it with.
type Chart struct {
	Dir            string      // a relative path starts at the project folder
	Params, Values value.Value // as helm_params and helm_values; either may be null
	Program        string      // as helm_path; may be empty
}

// Template renders a chart and returns its documents, without the empty ones.
func Template(ctx context.Context, host input.Host, chart Chart) ([]value.Value, error) {
	params, err := parseParams(chart.Params, value.Value{}, host.Warn)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(chart.Dir) {
		chart.Dir = filepath.Join(host.Settings().Dir, chart.Dir)
	}
	r := renderer{host: host, program: chart.Program, params: params, values: chart.Values}
	return r.documents(ctx, chart.Dir)
}

type charts struct{ host input.Host }

func (c charts) Compile(ctx context.Context, step input.Step) error {
	entry := step.Entry
	params, err := parseParams(entry.Get("helm_params"), entry.Get("kube_version"), c.host.Warn)
	if err != nil {
		return err
	}
	r := renderer{host: c.host, program: entry.Get("helm_path").Text(), params: params, values: entry.Get("helm_values")}
	for _, file := range entry.Get("helm_values_files").Items() {
		r.valuesFiles = append(r.valuesFiles, file.Text())
	}
	var gathered []value.Value
	gathering := false
	err = step.EachMatch(func(dir string) error {
		if params.outputFile == "" {
			return r.writeFiles(ctx, step, dir)
		}
		documents, err := r.documents(ctx, dir)
		gathered, gathering = append(gathered, documents...), err == nil
		return err
	})
	if err != nil || !gathering {
		return err
	}
	return write(ctx, step, params.outputFile, gathered)
}

func write(ctx context.Context, out input.Output, name string, documents []value.Value) error {
	return out.WriteTree(ctx, name, value.NewList(documents...), input.TreeOptions{KeepBare: true})
}

// A renderer runs helm template with one step's settings.
type renderer struct {
	host        input.Host
	program     string
	params      params
	values      value.Value
	valuesFiles []string
}

func (r renderer) documents(ctx context.Context, dir string) ([]value.Value, error) {
	result, err := r.run(ctx, dir, "")
	if err != nil {
		return nil, err
	}
	return tool.Documents(result.Stdout, "helm's output for "+r.host.Display(dir))
}

func (r renderer) writeFiles(ctx context.Context, out input.Output, dir string) error {
	result, err := r.run(ctx, dir, "rendered")
	for i := 0; err == nil && i < len(result.Files); i++ {
		file := result.Files[i]
		var documents []value.Value
		if documents, err = tool.Documents(file.Data, "helm's output "+file.Name); err == nil {
			err = write(ctx, out, file.Name, documents)
		}
	}
	return err
}

// run has helm fill the folder collect, or print everything if that is empty.
func (r renderer) run(ctx context.Context, dir, collect string) (input.Result, error) {
	command, err := proc.Helm(r.program)
	if err != nil {
		return input.Result{}, err
	}
	command.Label = "helm template " + r.host.Display(dir)
	chart, scratch := r.host.Locate(dir), r.host.Settings().ScratchDir
	p := input.Program{Command: command, Version: []string{"version"}, Collect: collect,
		Reads: []input.Read{{Kind: input.Below, Name: chart}, {Kind: input.Variable, Name: "HELM_*"}}}
	p.Args = append([]string{"template"}, r.params.flags...)
	if r.values.Len() > 0 {
		values, err := r.host.Reveal(ctx, r.values, input.EnvRefs)
		if err != nil {
			return input.Result{}, err
		}
		p.Given = []input.File{{Name: "helm_values.yaml", Data: tool.QuotedYAML(values)}}
		p.Args = append(p.Args, "--values", oneItem(filepath.Join(scratch, p.Given[0].Name)))
	}
	for _, file := range r.valuesFiles {
		read := input.Read{Kind: input.Unknown, Name: "a remote values file"}
		if !strings.Contains(file, "://") {
			read = input.Read{Kind: input.Below, Name: r.host.Locate(file)}
			file = oneItem(read.Name)
		}
		p.Args, p.Reads = append(p.Args, "--values", file), append(p.Reads, read)
	}
	if collect != "" {
		p.Args = append(p.Args, "--output-dir", filepath.Join(scratch, collect))
	}
	if strings.HasPrefix(r.params.name, "-") {
		p.Args = append(p.Args, "--")
	}
	p.Args = append(p.Args, cmp.Or(r.params.name, "--generate-name"), chart)
	result, err := r.host.Run(ctx, p)
	return result, tool.HintIf(err, "missing in charts/ directory", "run: helm dependency build "+r.host.Display(dir))
}

// oneItem keeps a path in one piece: helm reads the argument of --values as a line of CSV.
func oneItem(path string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{{path}}) // a Builder cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}

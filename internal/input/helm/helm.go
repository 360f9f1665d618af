// Package helm is the input type that renders charts with the user's helm program.
package helm

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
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
		r.valuesFiles = append(r.valuesFiles, c.valuesArgument(file.Text()))
	}
	var gathered []value.Value
	gathering := false
	err = c.host.EachMatch(func(dir string) error {
		if params.outputFile == "" {
			return unlessNotRun(r.writeFiles(ctx, dir))
		}
		documents, err := r.documents(ctx, dir)
		gathered, gathering = append(gathered, documents...), err == nil
		return unlessNotRun(err)
	})
	if err != nil || !gathering {
		return err
	}
	return c.host.WriteHelm(ctx, params.outputFile, gathered)
}

// valuesArgument records a values file. What is not a file, such as a URL, is left to helm.
func (c charts) valuesArgument(file string) string {
	c.host.Depend(file)
	if _, err := c.host.Stat(file); err != nil {
		return file
	}
	return oneItem(file)
}

// What helm reads is known without running it: the chart and the values files.
func unlessNotRun(err error) error {
	if errors.Is(err, input.ErrNotRun) {
		return nil
	}
	return err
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
	text, err := r.run(ctx, dir)
	if err != nil {
		return nil, err
	}
	return tool.Documents(text, "helm's output for "+r.host.Display(dir))
}

func (r renderer) writeFiles(ctx context.Context, dir string) error {
	outputDir, err := tool.Scratch(r.host)
	if err != nil {
		return err
	}
	defer os.RemoveAll(outputDir)
	if _, err := r.run(ctx, dir, "--output-dir", outputDir); err != nil {
		return err
	}
	rendered := os.DirFS(outputDir)
	return fs.WalkDir(rendered, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(rendered, name)
		if err != nil {
			return err
		}
		documents, err := tool.Documents(text, "helm's output "+name)
		if err != nil {
			return err
		}
		return r.host.WriteHelm(ctx, name, documents)
	})
}

func (r renderer) run(ctx context.Context, dir string, outputFlags ...string) ([]byte, error) {
	r.host.Depend(dir)
	command, err := proc.Helm(r.program)
	if err != nil {
		return nil, err
	}
	command.Label = "helm template " + r.host.Display(dir)
	args := append([]string{"template"}, r.params.flags...)
	if r.values.Len() > 0 {
		scratch, err := tool.Scratch(r.host)
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		path, err := r.writeValues(ctx, scratch)
		if err != nil {
			return nil, err
		}
		args = append(args, "--values", oneItem(path))
	}
	for _, file := range r.valuesFiles {
		args = append(args, "--values", file)
	}
	args = append(args, outputFlags...)
	if strings.HasPrefix(r.params.name, "-") {
		args = append(args, "--")
	}
	args = append(args, cmp.Or(r.params.name, "--generate-name"), dir)
	command.Args = args
	output, err := r.host.Run(ctx, command)
	return output, tool.HintIf(err, "missing in charts/ directory", "run: helm dependency build "+r.host.Display(dir))
}

func (r renderer) writeValues(ctx context.Context, dir string) (path string, err error) {
	values, err := r.host.RevealEnv(ctx, r.values)
	if err != nil {
		return "", err
	}
	return tool.WriteFile(dir, "helm_values.yaml", tool.QuotedYAML(values))
}

// oneItem keeps a path in one piece: helm reads the argument of --values as a line of CSV.
func oneItem(path string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{{path}}) // a Builder cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}

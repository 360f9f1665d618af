// Package helm is the input type that renders charts with the user's helm program.
package helm

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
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
	r, err := newRelease(ctx, host, chartSettings{params: chart.Params, values: chart.Values, program: chart.Program}, true)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(chart.Dir) {
		chart.Dir = filepath.Join(host.Settings().Dir, chart.Dir)
	}
	rendered, err := r.render(ctx, chart.Dir)
	if err != nil {
		return nil, err
	}
	return rendered[0].documents, host.Computed(ctx, rendered[0].sources)
}

type charts struct{ host input.Host }

func (c charts) Compile(ctx context.Context, step input.Step) error {
	r, err := newRelease(ctx, c.host, decode(step.Entry), false)
	if err != nil {
		return err
	}
	var gathered []manifest
	var notRun error
	err = step.EachMatch(func(dir string) error {
		rendered, err := r.render(ctx, dir)
		switch {
		case errors.Is(err, input.ErrNotRun):
			notRun = err // the other charts have reads too
		case err != nil:
			return err
		case r.oneStream:
			gathered = append(gathered, rendered...)
		default:
			return c.write(ctx, step, c.joinNamesakes(rendered))
		}
		return nil
	})
	if err != nil || notRun != nil || gathered == nil {
		return errors.Join(err, notRun)
	}
	all := manifest{name: r.params.outputFile}
	for _, m := range gathered {
		all.add(m)
	}
	return c.write(ctx, step, []manifest{all})
}

// A manifest is one file of a rendered chart.
type manifest struct {
	name      string
	documents []value.Value
	sources   []input.Source // the values that are in it without their tags
}

func (m *manifest) add(other manifest) {
	m.documents, m.sources = slices.Concat(m.documents, other.documents), slices.Concat(m.sources, other.sources)
}

// joinNamesakes puts x and x.yaml in one file, since the first is written under the name of the second.
func (c charts) joinNamesakes(rendered []manifest) []manifest {
	var joined []manifest
	index := map[string]int{}
	for _, m := range rendered {
		name, _ := input.OutputName(m.name, "auto")
		if i, taken := index[name]; taken {
			c.host.Warn(diag.Warningf(diag.Pos{}, "the templates %s and %s have one output name, so %s holds the objects of both", joined[i].name, m.name, path.Base(name)).
				WithHint("rename one of them"))
			joined[i].add(m)
			continue
		}
		index[name] = len(joined)
		joined = append(joined, m)
	}
	return joined
}

func (c charts) write(ctx context.Context, step input.Step, rendered []manifest) error {
	for _, m := range rendered {
		content := value.NewList(m.documents...)
		if path.Ext(m.name) == ".json" && len(m.documents) == 1 && c.host.Settings().Quoting == codec.Safe {
			content = m.documents[0] // kubectl takes no array
		}
		if err := step.WriteTree(ctx, m.name, content, input.TreeOptions{KeepBare: true, Sources: m.sources}); err != nil {
			return err
		}
	}
	return nil
}

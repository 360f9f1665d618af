package reveal

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// toStream returns the input's files as one text.
func (r *run) toStream(ctx context.Context, o refs.RevealOptions) ([]byte, error) {
	if o.Input.Reader != nil && !o.ApplyOrder {
		data, err := reffile.ReadInput(ctx, r.options.Dir, o.Input)
		if err != nil {
			return nil, err
		}
		revealed, err := r.Manifests(ctx, string(data))
		return []byte(revealed), err
	}
	all, err := r.streamed(ctx, o)
	if err != nil {
		return nil, err
	}
	r.prefetch(ctx, all)
	if o.ApplyOrder {
		all = inApplyOrder(all)
	}
	var out []byte
	failures := make([]error, len(all))
	for i, f := range all {
		if i > 0 && f.format == jsonFormat {
			out = append(out, '\n')
		}
		var revealed []byte
		revealed, failures[i] = r.render(ctx, f)
		out = append(out, revealed...)
	}
	return out, errors.Join(failures...)
}

// streamed loads the files that one stream can hold, all of one format, and warns of the others.
func (r *run) streamed(ctx context.Context, o refs.RevealOptions) ([]file, error) {
	if o.Input.Reader != nil || o.ApplyOrder && !r.isFolder(o.Input.Path) && formatOf(o.Input.Path) == textFormat {
		f, err := r.load(ctx, o.Input, yamlFormat)
		return []file{f}, err
	}
	names, err := r.namesIn(o.Input.Path)
	if err != nil {
		return nil, err
	}
	chosen := textFormat
	for _, name := range names {
		chosen = min(chosen, formatOf(name))
	}
	if o.ApplyOrder {
		chosen = yamlFormat
	}
	// Kapitan leaves JSON out of a stream of YAML.
	takesJSON := chosen == yamlFormat && (r.Quoting == codec.Safe || o.ApplyOrder)
	var all []file
	var failures []error
	for _, name := range names {
		if as := formatOf(name); as == chosen || as == jsonFormat && takesJSON {
			f, err := r.load(ctx, refs.Input{Path: name}, as)
			all, failures = append(all, f), append(failures, err)
		}
	}
	if takesJSON {
		all = asYAML(all)
	}
	r.warnOfOthers(o.Input.Path, names, all)
	return all, errors.Join(failures...)
}

// asYAML makes documents of the JSON files. Among Kubernetes objects it drops other JSON, which kubectl would refuse.
func asYAML(all []file) []file {
	for i, f := range all {
		if f.format == jsonFormat && !areObjects(f.content.Items()) {
			all[i].content = value.NewList(f.content)
		}
	}
	manifests := slices.ContainsFunc(all, func(f file) bool { return slices.ContainsFunc(f.content.Items(), codec.IsObject) })
	all = slices.DeleteFunc(all, func(f file) bool { return manifests && f.format == jsonFormat && !areObjects(f.content.Items()) })
	for i := range all {
		all[i].format = yamlFormat
	}
	return all
}

func areObjects(all []value.Value) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(v value.Value) bool { return !codec.IsObject(v) })
}

func (r *run) warnOfOthers(folder string, names []string, printed []file) {
	isPrinted := map[string]bool{}
	for _, f := range printed {
		isPrinted[f.name] = true
	}
	if others := slices.DeleteFunc(names, func(name string) bool { return isPrinted[name] }); len(others) > 0 {
		r.Warn(diag.Warningf(diag.Pos{}, "these files of %s do not fit in one stream with its manifests or data, and are left out:", folder).
			WithDetail(strings.Join(others, "\n")).WithHint("--output-path FOLDER reveals every file"))
	}
}

package bridge

import (
	"context"
	"fmt"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/helm"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// serve answers one call of the stand-in kapitan package.
func (b *Bridge) serve(ctx context.Context, name string, args value.Value) (value.Value, error) {
	subject := item(args, 0).Text()
	switch name {
	case "target_names":
		return stringList(b.host.TargetNames()), nil
	case "document":
		return b.host.Document(subject, input.Whole)
	case "topics":
		return b.host.Topics(subject)
	}
	// The other calls read files, which the child may just have written.
	if err := b.host.Untracked(b.purpose); err != nil {
		return value.Value{}, err
	}
	switch name {
	case "render":
		return b.render(ctx, subject, item(args, 1), item(args, 2).Text(), item(args, 3))
	case "yaml_load":
		return b.yamlAsJSON(subject)
	case "helm_template":
		chart := helm.Chart{Dir: subject, Params: item(args, 1), Values: item(args, 2), Program: item(args, 3).Text()}
		documents, err := helm.Template(ctx, b.host, chart)
		return value.NewList(documents...), err
	}
	return value.Value{}, fmt.Errorf("unknown call %q from Python", name)
}

func (b *Bridge) render(ctx context.Context, path string, vars value.Value, filterFile string, searched value.Value) (value.Value, error) {
	if vars.Kind() != value.Map {
		return value.Value{}, fmt.Errorf("the context of a template must be a dict, and this is a %s", vars.Kind())
	}
	if own, _ := filterPath(b.host.Settings()); filterFile != "" && filterFile != own {
		return value.Value{}, diag.Errorf(diag.Pos{}, "a component cannot choose its own filter file").
			WithHint("pass --jinja2-filters " + b.host.Display(filterFile))
	}
	var folders []string
	for _, folder := range searched.Items() {
		folders = append(folders, folder.Text())
	}
	text, err := b.host.Render(ctx, path, vars, folders...)
	return value.NewString(text), err
}

func (b *Bridge) yamlAsJSON(path string) (value.Value, error) {
	data, err := b.host.ReadFile(path)
	if err != nil {
		return value.Value{}, err
	}
	document, err := codec.ReadYAML(data, codec.ReadOptions{File: b.host.Display(path), Warn: b.host.Warn})
	if err != nil {
		return value.Value{}, err
	}
	text, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, document)
	return value.NewString(string(text)), err
}

package pycode

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/helm"
	"github.com/purser-dev/purser/internal/python/bridge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A server answers the calls of a Session's Python.
type server struct{ *Session }

func (s server) Display(path string) string { return s.host.Display(path) }

func (s server) Answer(ctx context.Context, call string, args value.Value) (bridge.Answer, error) {
	result, err := s.serve(ctx, call, args)
	if errors.Is(err, input.ErrNotRun) {
		err = bridge.Abort{Cause: err}
	}
	return bridge.Answer{Value: result, KeepBare: call == "helm_template"}, err
}

func (s server) serve(ctx context.Context, call string, args value.Value) (value.Value, error) {
	subject := bridge.Item(args, 0).Text()
	switch call {
	case "target":
		settings := s.host.Settings()
		return value.NewMap(value.Field("name", value.NewString(settings.Target)), value.Field("staging", value.NewString(settings.StagingDir))), nil
	case "input_params":
		return s.params, nil
	case "target_names":
		names, _ := s.host.TargetNames() // depend hears what the code does with them
		return stringList(names), nil
	case "document":
		return s.host.Document(subject)
	case "topics":
		return s.host.Topics(subject)
	case "depend":
		s.depend(bridge.Item(args, 0))
		return value.Value{}, nil
	case "untracked":
		return value.Value{}, input.Untracked(s.host, subject)
	case "upcoming_path":
		return value.NewString(s.upcomingPath(subject, bridge.Item(args, 1).Bool())), nil
	case "upcoming_names":
		return s.upcomingNames(subject), nil
	case "render":
		template := input.Template{Path: subject, Vars: bridge.Item(args, 1), Folders: texts(bridge.Item(args, 3)), AllTargets: texts(bridge.Item(args, 4))}
		return s.render(ctx, template, bridge.Item(args, 2).Text())
	case "yaml_load":
		return s.yamlAsJSON(subject)
	case "helm_template":
		chart := helm.Chart{Dir: subject, Params: bridge.Item(args, 1), Values: bridge.Item(args, 2), Program: bridge.Item(args, 3).Text()}
		documents, err := helm.Template(ctx, s.host, chart)
		return value.NewList(documents...), err
	}
	return value.Value{}, fmt.Errorf("unknown call %q from Python", call)
}

// depend records the pairs of kind and name that observe/seen.py sends.
func (s server) depend(pairs value.Value) {
	kinds := map[string]input.ReadKind{
		"content": input.Content, "existence": input.Existence, "size": input.Size, "link": input.Link,
		"listing": input.Listing, "matches": input.Matches, "below": input.Below,
		"installed": input.Installed, "variable": input.Variable, "volatile": input.Volatile, "unknown": input.Unknown,
	}
	// Each call of TargetNames copies the names, and a step may have read every target.
	lookFor := sync.OnceValue(func() func(string) {
		_, look := s.host.TargetNames()
		return look
	})
	reads := make([]input.Read, 0, pairs.Len())
	for _, pair := range pairs.Items() {
		kind, name := bridge.Item(pair, 0).Text(), bridge.Item(pair, 1).Text()
		if kind == "target" {
			lookFor()(name)
			continue
		}
		read := input.Read{Kind: kinds[kind], Name: s.known(name)}
		if reads = append(reads, read); read.Kind == input.Content {
			s.opened = append(s.opened, read)
		}
	}
	s.host.Depend(reads...)
}

func (s server) render(ctx context.Context, template input.Template, filterFile string) (value.Value, error) {
	if template.Vars.Kind() != value.Map {
		return value.Value{}, fmt.Errorf("the context of a template must be a dict, and this is a %s", template.Vars.Kind())
	}
	if own, _ := filterPath(s.host.Settings()); filterFile != "" && filterFile != own {
		return value.Value{}, diag.Newf("a component cannot choose its own filter file").
			WithHint("pass --jinja2-filters " + s.host.Display(filterFile))
	}
	text, err := s.host.Render(ctx, template)
	return value.NewString(text), err
}

func texts(list value.Value) (all []string) {
	for _, item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}

func (s server) yamlAsJSON(path string) (value.Value, error) {
	data, err := s.host.ReadFile(path)
	if err != nil {
		return value.Value{}, err
	}
	document, err := codec.ReadYAML(data, codec.ReadOptions{File: s.host.Display(path), Warn: s.host.Warn})
	if err != nil {
		return value.Value{}, err
	}
	text, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, document)
	return value.NewString(string(text)), err
}

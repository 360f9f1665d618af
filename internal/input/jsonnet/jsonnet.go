// Package jsonnet is the jsonnet input type: Kapitan's imports, library and native functions, served by a Host.
package jsonnet

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the input type. The targets of a run share its parses and VMs.
func New() input.Type {
	shared := new(jsonnet.Engine)
	return input.Type{
		Name:   "jsonnet",
		Traits: input.RunsCode,
		Fields: []schema.Field{schema.Flag("prune", false)},
		Start:  func(host input.Host) input.Input { return newTarget(shared, host) },
	}
}

type target struct {
	engine   *jsonnet.Engine
	host     input.Host
	settings input.Settings
	own      *jsonnet.Data
}

func newTarget(shared *jsonnet.Engine, host input.Host) *target {
	return &target{engine: shared, host: host, settings: host.Settings()}
}

// Compile evaluates each input file and writes its result.
func (t *target) Compile(ctx context.Context, step input.Step) error {
	vars := map[string]string{"target": t.settings.Alias}
	return step.EachMatch(func(path string) error {
		program, err := t.program(ctx, path, vars)
		if err != nil {
			return err
		}
		result, err := t.engine.Evaluate(program)
		if err != nil {
			return err
		}
		if result.Kind() != value.Map {
			result = value.NewMap(value.Field(stem(path), result))
		}
		return input.WriteEach(ctx, t.host, step, path, result, input.TreeOptions{})
	})
}

// stem returns a base name less its last extension. Leading dots start none.
func stem(path string) string {
	base := filepath.Base(path)
	return strings.TrimSuffix(base, filepath.Ext(strings.TrimLeft(base, ".")))
}

// Evaluate returns the result of one file, with vars as its external variables.
func Evaluate(ctx context.Context, host input.Host, path string, vars map[string]string) (value.Value, error) {
	t := newTarget(new(jsonnet.Engine), host)
	program, err := t.program(ctx, path, vars)
	if err != nil {
		return value.Value{}, err
	}
	return t.engine.Evaluate(program)
}

// EvaluateJSON is Evaluate with the result as the jsonnet command prints it.
func EvaluateJSON(ctx context.Context, host input.Host, path string, vars map[string]string) (string, error) {
	t := newTarget(new(jsonnet.Engine), host)
	program, err := t.program(ctx, path, vars)
	if err != nil {
		return "", err
	}
	return t.engine.EvaluateJSON(program)
}

// An evaluation answers the questions of one program.
type evaluation struct {
	*target
	ctx  context.Context
	vars map[string]string
}

func (t *target) program(ctx context.Context, path string, vars map[string]string) (*jsonnet.Program, error) {
	e, host := &evaluation{t, ctx, vars}, t.host
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.settings.Dir, path)
	}
	if info, err := host.Stat(path); err == nil && info.IsDir() {
		return nil, diag.Errorf(diag.Pos{}, "%s is a folder, not a Jsonnet file", host.Display(path)).
			WithHint("name the files, as in " + host.Display(path) + "/*.jsonnet")
	}
	main, err := e.load(path)
	if err != nil {
		return nil, err
	}
	return &jsonnet.Program{
		Main:    main,
		Vars:    vars,
		Import:  e.importFile,
		Natives: e.natives(),
		Data:    e.inventoryData,
		Display: host.Display,
		Trace:   host.Warn,
	}, nil
}

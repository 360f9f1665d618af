// Package jsonnet is the jsonnet input type: Kapitan's imports, library and native functions, served by a Host.
package jsonnet

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/python/pyre"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the input type. The targets of a run share the code that it compiles.
func New() input.Type {
	shared := new(shared)
	return input.Type{
		Name:   "jsonnet",
		Traits: input.RunsCode,
		Fields: []schema.Field{schema.Flag("prune", false)},
		Start:  func(host input.Host) input.Input { return &stepInput{shared, host} },
	}
}

type shared struct {
	engine   jsonnet.Engine
	patterns pyre.Cache
	checked  once.Map[string, struct{}] // whether Jsonnet can hold the document of a target
}

type stepInput struct {
	*shared
	host input.Host
}

// Compile evaluates each input file and writes its result.
func (s *stepInput) Compile(ctx context.Context, step input.Step) error {
	e := newEvaluation(ctx, s.shared, s.host, map[string]string{"target": s.host.Settings().Alias})
	return step.EachMatch(func(path string) error {
		result, err := evaluate(e, path, e.engine.Evaluate)
		if err != nil {
			return err
		}
		if result.Kind() != value.Map {
			result = value.NewMap(value.Field(stem(path), result))
		}
		return input.WriteEach(ctx, s.host, step, path, result, input.TreeOptions{})
	})
}

// stem returns a base name less its last extension. Leading dots start none.
func stem(path string) string {
	base := filepath.Base(path)
	return strings.TrimSuffix(base, filepath.Ext(strings.TrimLeft(base, ".")))
}

// Evaluate returns the result of one file, with vars as its external variables.
func Evaluate(ctx context.Context, host input.Host, path string, vars map[string]string) (value.Value, error) {
	e := newEvaluation(ctx, new(shared), host, vars)
	return evaluate(e, path, e.engine.Evaluate)
}

// EvaluateJSON is Evaluate with the result as the jsonnet command prints it.
func EvaluateJSON(ctx context.Context, host input.Host, path string, vars map[string]string) ([]byte, error) {
	e := newEvaluation(ctx, new(shared), host, vars)
	return evaluate(e, path, e.engine.EvaluateJSON)
}

// An evaluation answers the questions of the programs of one step.
type evaluation struct {
	*shared
	ctx         context.Context
	host        input.Host
	settings    input.Settings
	vars        map[string]string
	inventories map[string]*jsonnet.Data // by the target that was asked for; "" for all
}

func newEvaluation(ctx context.Context, s *shared, host input.Host, vars map[string]string) *evaluation {
	return &evaluation{s, ctx, host, host.Settings(), vars, map[string]*jsonnet.Data{}}
}

func evaluate[T any](e *evaluation, path string, run func(context.Context, *jsonnet.Program) (T, error)) (result T, err error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.settings.Dir, path)
	}
	if info, err := e.host.Stat(path); err == nil && info.IsDir() {
		return result, diag.Newf("%s is a folder, not a Jsonnet file", e.host.Display(path)).
			WithHint("name the files, as in " + e.host.Display(path) + "/*.jsonnet")
	}
	program := &jsonnet.Program{Vars: e.vars, Import: e.importFile, Natives: e.natives(), Display: e.host.Display, Trace: e.host.Warn}
	program.KeepLineEnds = e.settings.Quoting == codec.Kapitan
	if e.settings.JsonnetAsCPP {
		program.Mode = jsonnet.CPP
	}
	if program.Main, err = e.load(path); err != nil {
		return result, err
	}
	return run(e.ctx, program)
}

// Package kadet is the input type whose components are Python packages.
package kadet

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/pycode"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const resultHint = "return a dict, BaseObj or BaseModel whose keys are file names"

// New returns the kadet input type, which also installs and ends the run's Python.
func New(python *pycode.Runtime) input.Type {
	return input.Type{
		Name:   "kadet",
		Traits: input.RunsCode | input.KeepsState | input.WritesItself,
		Fields: fields(),
		Start: func(host input.Host) input.Input {
			return &kadet{host: host, python: python.Components(host)}
		},
		Fetch: pycode.Fetch,
		Close: python.Close,
	}
}

type kadet struct {
	host   input.Host
	python *pycode.Session
}

func (k *kadet) Compile(ctx context.Context, step input.Step) error {
	return step.EachMatch(func(folder string) error {
		entryPoint := filepath.Join(folder, "__init__.py")
		if _, err := k.host.Stat(entryPoint); err != nil {
			return diag.Newf("%s is not a kadet component", k.host.Display(folder)).
				WithHint("an input path of kadet names a folder that has an __init__.py")
		}
		component := diag.Pos{File: k.host.Display(entryPoint)}
		files, err := k.python.Run(ctx, folder, step.Params())
		if err != nil {
			if !errors.Is(err, input.ErrNotRun) {
				k.host.Depend(input.Read{Kind: input.Below, Name: folder}) // a process that died reported nothing
			}
			return placeAt(component, err)
		}
		if isEmpty(files) {
			return nil
		}
		if err := checkResult(component, files); err != nil {
			return err
		}
		return input.WriteEach(ctx, k.host, step, folder, files, input.TreeOptions{KeepBare: true})
	})
}

func (k *kadet) Close() error { return k.python.Close() }

// placeAt names the component in the errors that no line of it raised, such as a missing main.
func placeAt(component diag.Pos, err error) error {
	d, ok := err.(*diag.Diagnostic) //nolint:errorlint // joined errors come from calls, and have their positions
	if !ok || d.Pos.File != "" || errors.Unwrap(d) != nil {
		return err // a wrapped error is the interpreter's, and the step is the place for it
	}
	placed := *d
	placed.Pos = component
	return &placed
}

func isEmpty(v value.Value) bool {
	return v.IsNull() || (v.Kind() == value.Map || v.Kind() == value.List) && v.Len() == 0
}

func checkResult(component diag.Pos, files value.Value) error {
	if files.Kind() != value.Map {
		return diag.Errorf(component, "main returned a value of type %s", files.Kind()).WithHint(resultHint)
	}
	for _, file := range files.Entries() {
		if file.Key.Kind() != value.String {
			return diag.Errorf(component, "main returned the key %s, which is not a string", pyfmt.Repr(file.Key)).WithHint(resultHint)
		}
	}
	return nil
}

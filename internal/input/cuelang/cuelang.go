// Package cuelang is the input type that exports CUE packages with the user's cue program.
package cuelang

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
)

const inputFile = "input.yaml"

// New returns the cuelang input type.
func New() input.Type {
	return input.Type{
		Name:   "cuelang",
		Fields: fields(),
		Start:  func(host input.Host) input.Input { return packages{host} },
	}
}

type packages struct{ host input.Host }

func (p packages) Compile(ctx context.Context, step input.Step) error {
	settings := decode(step.Entry)
	var notRun error
	err := step.EachMatch(func(dir string) error {
		text, err := p.export(ctx, dir, settings)
		if errors.Is(err, input.ErrNotRun) {
			notRun = err // the other packages have reads too
			return nil
		} else if err != nil {
			return err
		}
		if text, err = keepStrings(ctx, p.host, text); err != nil {
			return err
		}
		return step.WriteText(ctx, settings.filename, text, input.TextOptions{Exported: true})
	})
	return errors.Join(err, notRun)
}

func (p packages) export(ctx context.Context, dir string, s packageSettings) (string, error) {
	if err := tool.NeedFolder(p.host, dir, "name the folder of a CUE package"); err != nil {
		return "", err
	}
	command, err := proc.Timeout{Variable: "PURSER_CUE_TIMEOUT", Default: 5 * time.Minute}.Apply(proc.Command{
		Program:     "cue",
		Args:        []string{"export", "."},
		Label:       "cue export " + p.host.Display(dir),
		Dir:         dir,
		InstallHint: "install cue (https://cuelang.org/docs/introduction/installation/) and put it on PATH",
	})
	if err != nil {
		return "", err
	}
	layout := tool.NewLayout(p.host)
	reads, folders := readsOf(p.host, layout, dir)
	program := input.Program{Command: command, Reads: reads, Version: []string{"version"}}
	if layout.IsNeeded(append(folders, reads...)) {
		program.Dir = layout.Give(&program, dir)
	}
	if !s.input.IsNull() {
		if s.fillPath != "" {
			program.Args = append(program.Args, "-l", s.fillPath)
		}
		program.Given = append(program.Given, input.File{Name: inputFile, Data: tool.QuotedYAML(s.input)})
		program.Args = append(program.Args, filepath.Join(p.host.Settings().ScratchDir, inputFile))
	}
	if program.Args = append(program.Args, "--out", "yaml"); s.yieldPath != "" {
		program.Args = append(program.Args, "--expression", s.yieldPath)
	}
	result, err := p.host.Run(ctx, program)
	return string(result.Stdout), err
}

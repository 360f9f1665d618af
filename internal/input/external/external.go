// Package external is the input type that runs a program of the project through the shell.
package external

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	outputDirMark = "${compiled_target_dir}"
	cannotExecute = 126 // the shell's exit status for a file that it found and may not run
)

// New returns the external input type.
func New() input.Type {
	return input.Type{
		Name:   "external",
		Traits: input.ChangesProject | input.WritesItself,
		Fields: fields(),
		Start:  func(host input.Host) input.Input { return programs{host} },
	}
}

type programs struct{ host input.Host }

func (p programs) Compile(ctx context.Context, step input.Step) error {
	s := decode(step.Entry)
	if err := p.checkOutputDir(step, s); err != nil {
		return err
	}
	env := environment(s.variables, step.OutputDir)
	return step.EachMatch(func(path string) error {
		path = p.host.Locate(path)
		_, err := p.host.Run(ctx, input.Program{Reads: p.reads(step, s, path), Command: proc.Command{
			Program:     shell(),
			Args:        []string{"-c", shellWord(path) + withOutputDir(s.args, step.OutputDir)},
			Label:       p.host.Display(path),
			Env:         env,
			InstallHint: "external steps need a POSIX shell, " + shell(),
			Prompts:     proc.Attended(),
		}})
		return p.explain(err, path, env)
	})
}

// reads are the program, what the step lists and, if it is told where that is, what its output folder holds already.
func (p programs) reads(step input.Step, s settings, program string) []input.Read {
	reads := []input.Read{{Kind: input.Below, Name: program}}
	if s.reads.IsNull() {
		reads = append(reads, p.namedOutput(s, program)...)
		return append(reads, input.Read{Kind: input.Unknown, Name: filepath.Base(program)})
	}
	for _, pattern := range s.reads.Items() {
		for _, match := range p.host.Glob(pattern.Text()) {
			// For an earlier step's output these differ, and the program can reach both.
			reads = append(reads, input.Read{Kind: input.Below, Name: match}, input.Read{Kind: input.Below, Name: p.host.Locate(match)})
		}
	}
	for _, name := range inherited(s.variables) {
		reads = append(reads, input.Read{Kind: input.Variable, Name: name})
	}
	if s.usesOutputDir() {
		reads = append(reads, input.Read{Kind: input.Below, Name: step.OutputDir})
	}
	return reads
}

var outputName = regexp.MustCompile(`\bcompiled(/[\w.-]+)+`)

// namedOutput returns the other targets' output that a step or its script spells out, so that its secrecy travels.
func (p programs) namedOutput(s settings, program string) (reads []input.Read) {
	const largestScript = 1 << 20
	text := s.args + " " + strings.Join(environment(s.variables, ""), " ")
	if info, err := p.host.Stat(program); err == nil && info.Size() <= largestScript {
		script, _ := p.host.ReadFile(program) // running it reports a failure
		text += " " + string(script)
	}
	own := "compiled/" + strings.ReplaceAll(p.host.Settings().Alias, ".", "/") + "/"
	for _, name := range outputName.FindAllString(text, -1) {
		if !strings.HasPrefix(name+"/", own) && !strings.Contains(name, "..") {
			reads = append(reads, input.Read{Kind: input.Below, Name: name})
		}
	}
	return reads
}

// checkOutputDir refuses an env value that could act as syntax. Quotes would not do: the step may start a second shell.
func (p programs) checkOutputDir(step input.Step, s settings) error {
	written := step.OutputPath.Text()
	dir, _ := files.Below(p.host.Settings().StagingDir, step.OutputDir)
	if !strings.Contains(s.args, outputDirMark) || strings.HasSuffix(dir, filepath.Clean(written)) || !strings.Contains(written, "?{") {
		return nil
	}
	if !strings.ContainsAny(filepath.ToSlash(dir), shellSyntax) {
		return nil
	}
	return diag.Errorf(step.OutputPath.Pos(), "an env value makes this output_path hold a character that is special to the shell").
		WithHint("pass " + outputDirMark + " in env_vars, where it stays text")
}

func shell() string {
	if runtime.GOOS == "windows" {
		return "sh"
	}
	return "/bin/sh"
}

// environment is never nil, which would stand for all of purser's.
func environment(vars value.Value, outputDir string) []string {
	env := []string{}
	for _, entry := range vars.Entries() {
		env = append(env, entry.Key.Text()+"="+strings.ReplaceAll(entry.Value.Text(), outputDirMark, outputDir))
	}
	for _, name := range inherited(vars) {
		if text, set := os.LookupEnv(name); set {
			env = append(env, name+"="+text)
		}
	}
	return env
}

// inherited returns the names of the variables that the program gets from purser.
func inherited(vars value.Value) []string {
	return slices.DeleteFunc([]string{"PATH", "HOME"}, func(name string) bool {
		_, own := vars.Lookup(name)
		return own
	})
}

// explain adds a hint to a program's failure. It names variables without their values, which may be secret.
func (p programs) explain(err error, path string, env []string) error {
	failure, described := errors.AsType[*diag.Diagnostic](err)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !described || !exited {
		return err
	}
	if info, err := p.host.Stat(path); exit.ExitCode() == cannotExecute && err == nil && info.Mode()&0o111 == 0 {
		return failure.WithHint("make it executable: chmod +x " + shellWord(p.host.Display(path)))
	}
	names := make([]string, len(env))
	for i, variable := range env {
		names[i], _, _ = strings.Cut(variable, "=")
	}
	return failure.WithHint("it ran with only these variables: " + strings.Join(names, ", ") + "; env_vars adds others")
}

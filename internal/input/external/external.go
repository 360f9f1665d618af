// Package external is the input type that runs a program of the project through the shell.
package external

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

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
		Fields: fields(),
		Start:  func(host input.Host) input.Input { return programs{host} },
	}
}

type programs struct{ host input.Host }

func (p programs) Compile(ctx context.Context, step input.Step) error {
	var args strings.Builder
	for _, arg := range step.Entry.Get("args").Items() {
		args.WriteString(" " + arg.Text())
	}
	env := environment(step.Entry.Get("env_vars"), step.OutputDir)
	return p.host.EachMatch(func(path string) error {
		p.host.Depend(path)
		_, err := p.host.Run(ctx, proc.Command{
			Program:     shell(),
			Args:        []string{"-c", shellWord(path) + withOutputDir(args.String(), step.OutputDir)},
			Label:       p.host.Display(path),
			Env:         env,
			InstallHint: "external steps need a POSIX shell, " + shell(),
			Prompts:     proc.Attended(),
		})
		return p.explain(err, path, env)
	})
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
	for _, name := range []string{"PATH", "HOME"} {
		_, own := vars.Lookup(name)
		if inherited, set := os.LookupEnv(name); set && !own {
			env = append(env, name+"="+inherited)
		}
	}
	return env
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

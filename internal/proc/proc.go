// Package proc runs other programs, and turns their failures into diagnostics.
package proc

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/purser-dev/purser/pkg/diag"
)

// A grandchild may hold the pipes open after the program has ended.
const pipeGrace = 2 * time.Second

// A Command is one run of a program. No shell is involved.
type Command struct {
	Program     string
	Args        []string
	Label       string // the name in messages; the program's base name if empty
	Dir         string
	Env         []string // nil inherits purser's
	Stdin       []byte
	Timeout     time.Duration // zero is none
	InstallHint string        // shown if the program is missing
	TimeoutHint string        // shown if it takes too long
	Prompts     bool          // it may ask at the terminal, so it stays in purser's process group
}

// Run returns the program's standard output. A failure is a *diag.Diagnostic whose
// detail is the program's standard error; for an exit status it wraps *exec.ExitError.
func Run(ctx context.Context, c Command) ([]byte, error) {
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := c.Prepare(limited)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case limited.Err() != nil:
		return nil, diag.Newf("%s did not finish within %s", c.label(), c.Timeout).
			WithDetail(strings.TrimSpace(stderr.String())).WithHint(c.TimeoutHint)
	}
	return nil, c.Failure(err, stderr.String())
}

// Prepare returns the command for a caller that talks to it while it runs.
// When ctx ends, the program and its children are killed.
func (c Command) Prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Program, c.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, c.Env, pipeGrace
	if !c.Prompts {
		killAsGroup(cmd)
	}
	return cmd
}

// Failure describes an error from starting or waiting for the command.
func (c Command) Failure(err error, stderr string) *diag.Diagnostic {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return diag.Newf("cannot run %s: %w", c.label(), err).WithHint(c.InstallHint)
	}
	return diag.Newf("%s failed: %w", c.label(), err).WithDetail(strings.TrimSpace(stderr))
}

func (c Command) label() string {
	if c.Label != "" {
		return c.Label
	}
	return filepath.Base(c.Program)
}

// Package plugin serves a ref type through the program purser-ref-TYPE.
package plugin

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

const (
	prefix       = "purser-ref-"
	exitNotFound = 3
)

// Finder returns a function that finds the plugin for a type on PATH, without running it.
func Finder(env backend.Env) func(typeName string) (refs.Keeper, bool) {
	return func(typeName string) (refs.Keeper, bool) {
		path, err := exec.LookPath(prefix + typeName)
		if err != nil {
			return nil, false
		}
		return keeper{env, path}, true
	}
}

type keeper struct {
	env     backend.Env
	program string
}

func (k keeper) Get(ctx context.Context, path string) ([]byte, error) {
	secret, err := k.run(ctx, "get", path, nil)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitNotFound {
		return nil, diag.Newf("%s: %w", filepath.Base(k.program), refs.ErrNotFound)
	}
	return secret, err
}

func (k keeper) Put(ctx context.Context, path string, secret []byte) error {
	_, err := k.run(ctx, "put", path, secret)
	return err
}

func (k keeper) run(ctx context.Context, verb, path string, input []byte) ([]byte, error) {
	timeout, err := k.env.Timeout(backend.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	return proc.Run(ctx, proc.Command{
		Program:     k.program,
		Args:        []string{verb, path},
		Label:       filepath.Base(k.program) + " " + verb,
		Dir:         k.env.Dir,
		Stdin:       input,
		Timeout:     timeout,
		InstallHint: "check the interpreter on its first line",
		TimeoutHint: "a plugin cannot ask at the terminal; " + backend.TimeoutHint,
	})
}

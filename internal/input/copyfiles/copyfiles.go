// Package copyfiles is the input type copy, which puts files in the output as they are.
package copyfiles

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
)

// New returns the copy input type.
func New() input.Type {
	return input.Type{
		Name:   "copy",
		Traits: input.FileByFile,
		Fields: []schema.Field{schema.StrictFlag("ignore_missing")},
		Start:  func(host input.Host) input.Input { return copier{host} },
	}
}

type copier struct{ host input.Host }

func (c copier) Compile(ctx context.Context, step input.Step) error {
	return step.EachMatch(func(path string) error {
		entries, err := c.list(path)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := step.Copy(entry.Name, entry.Path); err != nil {
				return err
			}
		}
		return nil
	})
}

// list returns a folder's contents, or a file under its base name.
func (c copier) list(path string) ([]files.Entry, error) {
	info, err := c.host.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return tool.List(c.host, path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is neither a regular file nor a folder", c.host.Display(path))
	}
	return []files.Entry{{Name: filepath.Base(path), Path: path, Info: info}}, nil
}

// Package cuelang is the input type that exports CUE packages with the user's cue program.
package cuelang

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/value"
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
	return step.EachMatch(func(dir string) error {
		text, err := p.export(ctx, dir, step.Entry)
		if err != nil {
			return err
		}
		if text, err = keepStrings(ctx, p.host, text); err != nil {
			return err
		}
		return step.WriteText(ctx, cmp.Or(step.Entry.Get("output_filename").Text(), "output.yaml"), text, input.TextOptions{Exported: true})
	})
}

func (p packages) export(ctx context.Context, dir string, entry value.Value) (string, error) {
	if err := tool.NeedFolder(p.host, dir, "name the folder of a CUE package"); err != nil {
		return "", err
	}
	scratch, err := tool.Scratch(p.host)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	// The copy keeps the folder's name, by which cue may choose among packages.
	copied := filepath.Join(scratch, filepath.Base(filepath.Clean(dir)))
	if err := p.copyPackage(dir, copied); err != nil {
		return "", err
	}
	if data := entry.Get("input"); !data.IsNull() {
		if _, err := tool.WriteFile(copied, inputFile, tool.QuotedYAML(data)); err != nil {
			return "", err
		}
	}
	command, err := proc.Timeout{Variable: "PURSER_CUE_TIMEOUT", Default: 5 * time.Minute}.Apply(proc.Command{
		Program:     "cue",
		Args:        exportArgs(entry),
		Label:       "cue export " + p.host.Display(dir),
		Dir:         copied,
		InstallHint: "install cue (https://cuelang.org/docs/introduction/installation/) and put it on PATH",
	})
	if err != nil {
		return "", err
	}
	result, err := p.host.Run(ctx, input.Program{Command: command})
	return string(result.Stdout), err
}

func exportArgs(entry value.Value) []string {
	args := []string{"export", "."}
	if !entry.Get("input").IsNull() {
		if path := entry.Get("input_fill_path").Text(); path != "" {
			args = append(args, "-l", path)
		}
		args = append(args, inputFile)
	}
	args = append(args, "--out", "yaml")
	if path := entry.Get("output_yield_path").Text(); path != "" {
		args = append(args, "--expression", path)
	}
	return args
}

// copyPackage reads through the host, which records the package as a dependency.
func (p packages) copyPackage(from, to string) error {
	entries, err := tool.List(p.host, from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Info.IsDir() {
			if err := os.Mkdir(filepath.Join(to, entry.Name), 0o700); err != nil {
				return err
			}
			continue
		}
		data, err := p.host.ReadFile(entry.Path)
		if err != nil {
			return err
		}
		if _, err := tool.WriteFile(to, entry.Name, data); err != nil {
			return err
		}
	}
	return nil
}

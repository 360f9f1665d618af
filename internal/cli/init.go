package cli

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

//go:embed all:starter
var starter embed.FS

type initFlags struct {
	hasTemplate bool
	directory   string
}

func initCommand() command {
	c := &initFlags{}
	copier := func(name string) config.Flag {
		f := config.Ignored(name, config.TextKind)
		f.Given = &c.hasTemplate
		return f
	}
	return command{
		name:     "init",
		summary:  "write a small project that compiles as it stands",
		examples: []string{"purser init --directory shop"},
		flags: []config.Flag{
			{Name: "directory", Into: config.Text(&c.directory), Meta: "DIR", Preset: config.Preset("./"), LineOnly: true, Usage: "where to write it; it must be new or have no visible entries"},
			copier("template_git_url"),
			copier("checkout_ref"),
		},
		run: c.run,
	}
}

func (c *initFlags) run(_ context.Context, in *invocation) error {
	dir := cmp.Or(c.directory, "./")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.Newf("cannot write a project to %s: %w", dir, files.Cause(err)).WithHint("name a new folder with --directory")
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return diag.Newf("%s is not empty: it holds %s", dir, entry.Name()).WithHint("name a new folder with --directory")
		}
	}
	if c.hasTemplate {
		in.report(diag.Warningf(diag.Pos{}, "Copier templates are not supported, so the built-in project is written"))
	}
	if err := writeStarter(dir); err != nil {
		return err
	}
	warnOfUnignored(in, filepath.Join(dir, ".gitignore"))
	in.say("wrote a project to %s; run `purser compile` there", dir)
	return nil
}

// warnOfUnignored names the starter's rules that a kept .gitignore lacks, since they keep secrets out of git.
func warnOfUnignored(in *invocation, path string) {
	wanted, _ := starter.ReadFile("starter/.gitignore") // it is embedded
	kept, _ := os.ReadFile(path)                        // one that cannot be read ignores nothing
	var lacking []string
	for line := range strings.Lines(string(wanted)) {
		rule := strings.TrimSpace(line)
		same := func(have string) bool { return strings.Trim(have, "/* \r") == strings.Trim(rule, "/") }
		if !strings.HasPrefix(rule, "#") && !slices.ContainsFunc(strings.Split(string(kept), "\n"), same) {
			lacking = append(lacking, rule)
		}
	}
	if lacking != nil {
		in.report(diag.Warningf(diag.Pos{File: path}, "this file was kept, and does not list %s", strings.Join(lacking, " or ")).
			WithHint("add each as a line, so that the values of env refs and file refs are not committed"))
	}
}

// writeStarter keeps a hidden file that exists, such as .gitignore.
func writeStarter(dir string) error {
	return fs.WalkDir(starter, "starter", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, strings.TrimPrefix(name, "starter"))
		if entry.IsDir() {
			return os.MkdirAll(path, fs.ModePerm)
		}
		if _, err := os.Lstat(path); err == nil {
			return nil
		}
		data, err := starter.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o666)
	})
}

package cli

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
)

//go:embed all:starter
var starter embed.FS

func initCommand() command {
	return command{
		name:     "init",
		summary:  "write a small project that compiles as it stands",
		examples: []string{"purser init --directory shop"},
		flags: []flag{
			{name: "directory", kind: textFlag, meta: "DIR", preset: preset("./"), lineOnly: true, usage: "where to write it; it must be new or have no visible entries"},
			{name: "template_git_url", kind: textFlag, ignored: true},
			{name: "checkout_ref", kind: textFlag, ignored: true},
		},
		run: runInit,
	}
}

func runInit(_ context.Context, in *invocation) error {
	dir := in.String("directory")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return diag.Errorf(diag.Pos{}, "%s is not empty: it holds %s", dir, entry.Name()).WithHint("name a new folder with --directory")
		}
	}
	if in.given("template_git_url") || in.given("checkout_ref") {
		in.report(diag.Warningf(diag.Pos{}, "Copier templates are not supported, so the built-in project is written"))
	}
	if err := writeStarter(dir); err != nil {
		return err
	}
	in.say("wrote a project to %s; run `purser compile` there", dir)
	return nil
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

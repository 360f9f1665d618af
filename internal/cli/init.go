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

	"github.com/purser-dev/purser/internal/files"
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
	dir := cmp.Or(in.String("directory"), "./")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.Errorf(diag.Pos{}, "cannot write a project to %s: %w", dir, files.Cause(err)).WithHint("name a new folder with --directory")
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

// Package tool holds what the inputs that drive another program have in common.
package tool

import (
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
)

// Scratch makes a private folder in the target's staging folder, which is cleaned up even after a crash.
// The dot in its name hides it from globs. The caller removes it.
func Scratch(host input.Host) (string, error) {
	return os.MkdirTemp(host.Settings().StagingDir, ".scratch-")
}

// NeedFolder returns an error with that hint unless path is a folder.
func NeedFolder(host input.Host, path, hint string) error {
	info, err := host.Stat(path)
	if err == nil && !info.IsDir() {
		return diag.Errorf(diag.Pos{}, "%s is not a folder", host.Display(path)).WithHint(hint)
	}
	return err
}

// List returns everything below dir. Since it ends before the caller writes, dir may hold the output.
func List(host input.Host, dir string) ([]files.Entry, error) {
	var entries []files.Entry
	err := files.Walk(host, dir, func(entry files.Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

// WriteFile writes a private file for a program to read, and returns its path.
func WriteFile(dir, name string, data []byte) (string, error) {
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, data, 0o600)
}

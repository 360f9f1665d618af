// Package tool holds what the inputs that drive another program have in common.
package tool

import (
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
)

// NeedFolder returns an error with that hint unless path is a folder.
func NeedFolder(host input.Host, path, hint string) error {
	info, err := host.Stat(path)
	if err == nil && !info.IsDir() {
		return diag.Newf("%s is not a folder", host.Display(path)).WithHint(hint)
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

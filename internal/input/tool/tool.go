// Package tool holds what the inputs that drive another program have in common.
package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/term"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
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

// A Timeout is a time limit that an environment variable can change.
type Timeout struct {
	Variable string // holds whole seconds
	Default  time.Duration
}

// Get returns the limit.
func (t Timeout) Get() (time.Duration, error) {
	text := os.Getenv(t.Variable)
	if text == "" {
		return t.Default, nil
	}
	seconds, err := strconv.ParseInt(text, 10, 32)
	if err != nil || seconds <= 0 {
		return 0, diag.Errorf(diag.Pos{}, "%s is %q, which is not a number of seconds", t.Variable, text).
			WithHint("use a whole number above zero, such as 120")
	}
	return time.Duration(seconds) * time.Second, nil
}

// Hint says how to raise the limit.
func (t Timeout) Hint() string {
	return fmt.Sprintf("to wait longer, set %s to a number of seconds", t.Variable)
}

// Apply returns command with the limit.
func (t Timeout) Apply(command proc.Command) (proc.Command, error) {
	var err error
	command.Timeout, err = t.Get()
	command.TimeoutHint = t.Hint()
	return command, err
}

// Attended reports whether someone could answer a program's question, such as one for a passphrase.
func Attended() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// WriteFile writes a private file for a program to read, and returns its path.
func WriteFile(dir, name string, data []byte) (string, error) {
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, data, 0o600)
}

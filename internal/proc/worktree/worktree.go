// Package worktree asks git what it makes of files in the user's own repository.
package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
)

// A Folder is a folder in a work tree. It need not exist. Names are relative to it, with slashes.
type Folder struct {
	top    string
	prefix string // from the top; empty, or with a slash at its end
}

// Find reports whether the absolute dir, which holds no links, lies in a work tree. It starts no program.
func Find(dir string) (Folder, bool) {
	prefix := ""
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return Folder{dir, prefix}, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Folder{}, false
		}
		dir, prefix = parent, filepath.Base(dir)+"/"+prefix
	}
}

// Top returns the top folder of the work tree.
func (f Folder) Top() string { return f.top }

// Tracked returns the files below the folder that are in git's index.
func (f Folder) Tracked(ctx context.Context) (map[string]bool, error) {
	output, err := proc.Run(ctx, proc.Git(f.top, "ls-files", "-z", "--", ":(literal)"+path.Clean(f.prefix)))
	tracked := map[string]bool{}
	for name := range strings.SplitSeq(string(output), "\x00") {
		if name, below := strings.CutPrefix(name, f.prefix); below && name != "" {
			tracked[name] = true
		}
	}
	return tracked, err
}

// IgnoredFromOutside returns the names that git ignores by a rule which is not in a .gitignore of this
// folder or below it. If git fails, that is none.
func (f Folder) IgnoredFromOutside(ctx context.Context, names []string) map[string]bool {
	command := proc.Git(f.top, "check-ignore", "-z", "--verbose", "--no-index", "--stdin")
	for _, name := range names {
		command.Stdin = append(command.Stdin, "./"+f.prefix+name+"\x00"...)
	}
	output, _ := proc.Run(ctx, command)
	ignored := map[string]bool{}
	for fields := strings.Split(string(output), "\x00"); len(fields) >= 4; fields = fields[4:] {
		source, rule, name := fields[0], fields[2], fields[3]
		inside := !filepath.IsAbs(source) && strings.HasPrefix(source, f.prefix) && path.Base(source) == ".gitignore"
		ignored[strings.TrimPrefix(name, "./"+f.prefix)] = !inside && !strings.HasPrefix(rule, "!")
	}
	return ignored
}

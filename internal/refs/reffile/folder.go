package reffile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// The folders that are used unless others are named.
const (
	DefaultRefsPath     = "refs"
	DefaultFileRefsPath = "secrets"
)

const maxLinks = 40

// A Folder holds refs, each under a slash-separated path that cannot leave it.
type Folder struct {
	Name   string // as the user gave it
	Secret bool   // the folders that it makes are for their owner alone
	dir    string
}

// NewFolder returns the folder name, which starts at the absolute path base if it is relative.
func NewFolder(base, name string) Folder {
	return Folder{Name: filepath.Clean(name), dir: files.Abs(base, name)}
}

// Abs returns the absolute file name of a path, unchecked.
func (f Folder) Abs(path string) string { return filepath.Join(f.dir, path) }

// Display returns the file name of a path for messages.
func (f Folder) Display(path string) string { return filepath.ToSlash(filepath.Join(f.Name, path)) }

// IsAbsent reports whether err, from reading a path, means that no ref is there. A folder is not a ref.
func (f Folder) IsAbsent(path string, err error) bool {
	if err == nil {
		return false
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return true
	}
	info, err := os.Stat(f.Abs(path))
	return err == nil && info.IsDir()
}

// Has reports whether a file is at path now.
func (f Folder) Has(path string) bool {
	info, err := os.Stat(f.Abs(path))
	return err == nil && !info.IsDir()
}

// Same reports whether two paths lead to one file.
func (f Folder) Same(a, b string) bool {
	infoA, errA := os.Stat(f.Abs(a))
	infoB, errB := os.Stat(f.Abs(b))
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// CheckPath refuses a path that is absolute or climbs out with "..".
func CheckPath(path string) error {
	if filepath.IsLocal(path) && filepath.Clean(path) != "." && !strings.HasSuffix(path, "/") {
		return nil
	}
	problem := "leaves its folder"
	if path == "" || filepath.IsLocal(path) {
		problem = "does not name a file"
	}
	return diag.Newf("the ref path %q %s", path, problem).WithHint("write a relative path such as team/db/password")
}

// Resolve returns the link-free path below the folder that path leads to, whether or not a file is there.
func (f Folder) Resolve(path string) (string, error) {
	if err := CheckPath(path); err != nil {
		return "", err
	}
	if clean := filepath.Clean(path); !f.hasLink(clean) {
		return clean, nil
	}
	root, rootOK := follow(f.dir, maxLinks)
	target, ok := follow(f.Abs(path), maxLinks)
	if !ok || !rootOK {
		return "", fmt.Errorf("the ref path %q leads through too many links", path)
	}
	if inside, ok := files.Below(root, target); ok {
		return inside, nil
	}
	return "", diag.Newf("the ref path %q leaves the folder %s through a link", path, f.Name).
		WithHint("replace the link with what it points to; the folder itself may be a link")
}

func (f Folder) hasLink(path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(f.Abs(path)); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return true
		}
	}
	return false
}

// Follow is follow for a caller that will meet a loop of links by itself.
func Follow(path string) string {
	if resolved, ok := follow(path, maxLinks); ok {
		return resolved
	}
	return path
}

// follow resolves the links in an absolute path whose end need not exist.
func follow(path string, linksLeft int) (string, bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return resolved, err == nil
	}
	parent, ok := follow(filepath.Dir(path), linksLeft)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if !ok || err != nil {
		return path, ok
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	if linksLeft == 0 {
		return "", false
	}
	return follow(target, linksLeft-1)
}

// Paths returns the paths of the files below sub, in order, without leftovers such as .gitkeep and .DS_Store.
func (f Folder) Paths(sub string) ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(f.dir), sub, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == sub && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)):
		case err != nil:
			return fmt.Errorf("cannot list %s: %w", f.Display(path), files.Cause(err))
		case path == sub:
		case IsLeftover(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !IsLeftover(entry.Name()) && (entry.Type().IsRegular() || !entry.IsDir() && f.Has(path)):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

// IsLeftover reports whether a file of this name comes from git, an editor or the system.
func IsLeftover(name string) bool {
	switch name {
	case ".DS_Store", ".git", ".gitattributes", ".gitignore", ".gitkeep", ".keep":
		return true
	}
	// Kubernetes keeps the versions of a mounted secret in folders that start with two dots.
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "..") || strings.HasSuffix(name, "~")
}

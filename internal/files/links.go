package files

import (
	"io/fs"
	"path/filepath"
)

// Lstat makes a Reader an FS. It is not recorded: what a link leads to shows in the reads through it.
func (t *Tree) Lstat(path string) (fs.FileInfo, error) { return t.fsys.Lstat(t.Abs(path)) }

// EvalSymlinks is not recorded either.
func (t *Tree) EvalSymlinks(path string) (string, error) { return t.fsys.EvalSymlinks(t.Abs(path)) }

// IsLink reports whether the absolute path is a link on the disk.
func (t *Tree) IsLink(path string) bool { return len(t.observe(Read{OpLink, path}).data) > 0 }

// resolve follows the links in as much of a path as exists.
func (t *Tree) resolve(path string) string {
	return t.cache.Load().resolved.Value(path, func() string {
		if resolved, err := t.fsys.EvalSymlinks(path); err == nil {
			return resolved
		}
		if parent := filepath.Dir(path); parent != path {
			return filepath.Join(t.resolve(parent), filepath.Base(path))
		}
		return path
	})
}

// Matching returns the Read that looks for pattern in the absolute folder dir. An absolute pattern stands for itself.
func Matching(dir, pattern string) Read {
	if !filepath.IsAbs(pattern) {
		pattern = EscapeGlob(dir) + "/" + pattern
	}
	return Read{OpGlob, filepath.ToSlash(pattern)}
}

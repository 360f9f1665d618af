package files

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/fnmatch"
)

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// EscapeGlob returns a pattern that matches path alone.
func EscapeGlob(path string) string { return globEscaper.Replace(path) }

// glob expands an absolute pattern with slashes. As in Python, no wildcard crosses a slash or
// matches a leading dot, and a final slash keeps only folders. Matches are not cleaned.
// The error is that of a folder which may not be listed.
func glob(fsys FS, pattern string) (matches []string, denied error) {
	segments := strings.Split(pattern, "/")
	paths := segments[:1:1]
	for _, segment := range segments[1:] {
		var next []string
		for _, dir := range paths {
			if !fnmatch.IsPattern(segment) {
				next = append(next, dir+"/"+segment)
				continue
			}
			entries, err := fsys.ReadDir(dir + "/")
			if errors.Is(err, fs.ErrPermission) {
				denied = err
			}
			for _, entry := range entries {
				if matchSegment(segment, entry.Name()) {
					next = append(next, dir+"/"+entry.Name())
				}
			}
		}
		paths = next
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := fsys.Lstat(path)
		if errors.Is(err, fs.ErrPermission) {
			denied = err
		}
		return err != nil
	})
	for i := range paths {
		paths[i] = filepath.FromSlash(paths[i])
	}
	return paths, denied
}

func matchSegment(pattern, name string) bool {
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".")
	return !hidden && fnmatch.Match(pattern, name)
}

// globCovers reports whether file is a match of pattern, lies below one, or is a folder on the way to one.
func globCovers(pattern, file string) bool {
	segments, names := strings.Split(path.Clean(pattern), "/"), strings.Split(file, "/")
	for i := range min(len(segments), len(names)) {
		if !matchSegment(segments[i], names[i]) {
			return false
		}
	}
	return true
}

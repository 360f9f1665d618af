package files

import (
	"os"
	"path/filepath"
	"strings"
)

// Abs returns a clean path. One that is relative starts at dir.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Below returns path relative to dir, if it is dir or lies below it. Both must be clean.
func Below(dir, path string) (rel string, ok bool) {
	if path == dir {
		return ".", true
	}
	const separator = string(os.PathSeparator)
	return strings.CutPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Follow is Resolve for a path that may not be on the disk yet: it also follows a link that leads to nothing.
// links, which may be nil, collects where each link on the way leads.
func Follow(path string, links map[string]string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	path = filepath.Join(Follow(parent, links), filepath.Base(path))
	if known, ok := links[path]; ok {
		return known
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if links == nil {
		links = map[string]string{}
	}
	links[path] = path // a loop ends here
	links[path] = Follow(Abs(filepath.Dir(path), target), links)
	return links[path]
}

// Resolve follows the links in an absolute path, as far as it exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

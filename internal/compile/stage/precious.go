package stage

import (
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/python/fnmatch"
)

// keeps reports whether name, or a folder that it lies in, is precious or matches a pattern of Keep.
func (p Publication) keeps(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if files.IsPrecious(path.Base(name)) || slices.ContainsFunc(p.Keep, func(pattern string) bool { return matches(pattern, name) }) {
			return true
		}
	}
	return false
}

// matches lets a pattern start at any folder, unless it starts with a slash or with compiled/.
func matches(pattern, name string) bool {
	pattern, name = strings.TrimSuffix(pattern, "/"), Compiled+"/"+name
	if strings.HasPrefix(pattern, "/") {
		return fnmatch.Match(Compiled+pattern, name)
	}
	return fnmatch.Match(pattern, name) && strings.Contains(pattern, "/") || fnmatch.Match("*/"+pattern, name)
}

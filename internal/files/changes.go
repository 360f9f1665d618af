package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/python/fnmatch"
)

// As many links as Linux follows in one path.
const maxLinks = 40

// Changes are the files on the disk that were added, edited or removed, as version control names them:
// never through a link. They are safe for concurrent use.
type Changes struct {
	tree     *Tree
	changed  map[string]bool
	children map[string][]string // of each folder on the way to one of them, the names that lead on

	touched once.Map[Read, bool]
	whole   once.Map[string, bool]
}

// Changes returns those of the absolute paths.
func (t *Tree) Changes(paths []string) *Changes {
	c := &Changes{tree: t, changed: map[string]bool{}, children: map[string][]string{}}
	seen := map[string]bool{}
	for _, given := range paths {
		for _, path := range []string{filepath.Join(t.resolve(filepath.Dir(given)), filepath.Base(given)), t.resolve(given)} {
			c.changed[path] = true
			for dir := filepath.Dir(path); dir != path && !seen[path]; path, dir = dir, filepath.Dir(dir) {
				seen[path], c.children[dir] = true, append(c.children[dir], filepath.Base(path))
			}
		}
	}
	return c
}

// Below reports whether path, or something below it, changed.
func (c *Changes) Below(path string) bool {
	path = c.tree.resolve(c.tree.Abs(path))
	return c.changed[path] || len(c.children[path]) > 0
}

// Touch reports whether the changes can have altered the answer to read.
func (c *Changes) Touch(read Read) bool {
	return c.touched.Value(read, func() bool {
		root, names := split(read.Path)
		if read.Op != OpGlob {
			names = escapeAll(names)
		}
		return c.follow(read.Op, root, names, 0)
	})
}

func split(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(os.PathSeparator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

func escapeAll(names []string) []string {
	for i := range names {
		names[i] = EscapeGlob(names[i])
	}
	return names
}

// follow takes the way from dir that the system would, and also each one that it may have taken before the changes.
func (c *Changes) follow(op Op, dir string, patterns []string, links int) bool {
	if len(patterns) == 0 {
		entryChanged := func(name string) bool { return c.cameOrWent(filepath.Join(dir, name)) }
		return op != OpContent && op != OpLink && c.cameOrWent(dir) || op == OpList && slices.ContainsFunc(c.children[dir], entryChanged)
	}
	return slices.ContainsFunc(c.candidates(dir, patterns[0]), func(name string) bool {
		path := filepath.Join(dir, name)
		target, err := os.Readlink(path)
		switch {
		case c.changed[path]:
			return true
		case err != nil || links == maxLinks || op == OpLink && len(patterns) == 1:
			return c.follow(op, path, patterns[1:], links)
		}
		root, names := split(target)
		if !filepath.IsAbs(target) {
			root = dir
		}
		return c.follow(op, root, append(escapeAll(names), patterns[1:]...), links+1)
	})
}

// candidates returns the names in dir that pattern matches, or matched.
func (c *Changes) candidates(dir, pattern string) []string {
	if !fnmatch.IsPattern(pattern) {
		return []string{pattern}
	}
	names := slices.Clone(c.children[dir])
	for _, entry := range c.tree.observe(Read{OpList, dir}).entries {
		names = append(names, entry.Name())
	}
	return slices.DeleteFunc(names, func(name string) bool { return !matchSegment(pattern, name) })
}

// cameOrWent reports whether path changed, or is a folder that holds only changed files and so may be new or gone.
func (c *Changes) cameOrWent(path string) bool {
	if c.changed[path] || len(c.children[path]) == 0 {
		return c.changed[path]
	}
	return c.whole.Value(path, func() bool {
		return !slices.ContainsFunc(c.tree.observe(Read{OpList, path}).entries, func(entry fs.DirEntry) bool {
			return !c.cameOrWent(filepath.Join(path, entry.Name()))
		})
	})
}

package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/python/fnmatch"
)

// Reads is what one target read, or looked for, in the inventory.
type Reads struct {
	Everything bool // it asked a query, which reads all targets

	catalog  *Catalog
	target   *Source
	classes  map[string]classState
	patterns []string
}

// Covers reports whether adding, changing or removing the file, link or folder at the absolute path can change the target.
func (r *Reads) Covers(path string) bool {
	return r.catalog != nil && slices.ContainsFunc(r.catalog.aliases(filepath.Clean(path)), r.covers)
}

func (r *Reads) covers(path string) bool {
	c := r.catalog
	for _, needed := range []string{filepath.Join(c.root, ConfigName), c.classesDir, r.target.Path()} {
		if _, holds := files.Below(path, needed); holds {
			return true
		}
	}
	if rel, ok := files.Below(c.targetsDir, path); ok {
		stem, isYAML := cutExtension(filepath.ToSlash(rel))
		if isYAML && (r.Everything || c.targetName(stem) == r.target.Name) || r.Everything && mayBeFolder(path) {
			return true
		}
	}
	rel, ok := files.Below(c.classesDir, path)
	stem, isYAML := cutExtension(filepath.ToSlash(rel))
	if isYAML {
		return ok && (r.Everything || r.wants(className(stem)))
	}
	return ok && mayBeFolder(path) && (r.Everything || r.wantsBelow(strings.ReplaceAll(stem, "/", ".")+"."))
}

// mayBeFolder guesses by the name if the path is gone, as a removed submodule is.
func mayBeFolder(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return filepath.Ext(path) == ""
}

func (r *Reads) wants(class string) bool {
	return r.classes[class] != 0 || slices.ContainsFunc(r.patterns, func(pattern string) bool { return fnmatch.Match(pattern, class) })
}

// wantsBelow is wants for all the classes of a folder, whose names start with prefix.
func (r *Reads) wantsBelow(prefix string) bool {
	for class := range r.classes {
		if strings.HasPrefix(class+".", prefix) {
			return true
		}
	}
	return slices.ContainsFunc(r.patterns, func(pattern string) bool {
		fixed := pattern[:strings.IndexAny(pattern, "*?[")]
		return strings.HasPrefix(fixed, prefix) || strings.HasPrefix(prefix, fixed)
	})
}

// aliases returns path, and the paths at which links make it appear in the inventory.
// Version control names the file that changed, and not the link to it.
func (c *Catalog) aliases(path string) []string {
	paths, actual := []string{path}, path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		actual = resolved
	}
	for link, destination := range c.destinations() {
		if rel, inside := files.Below(destination, actual); inside {
			paths = append(paths, filepath.Join(link, rel))
		} else if _, holds := files.Below(actual, destination); holds {
			paths = append(paths, link)
		}
	}
	return paths
}

// followLinks maps each path of the inventory that is a link, or lies behind one, to where it leads.
func (c *Catalog) followLinks() map[string]string {
	destinations := map[string]string{}
	for _, path := range append([]string{filepath.Join(c.root, ConfigName), c.root, c.targetsDir, c.classesDir}, c.links...) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path {
			destinations[path] = resolved
		}
	}
	return destinations
}

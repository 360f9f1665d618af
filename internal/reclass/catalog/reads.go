package catalog

import (
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/fnmatch"
	"github.com/purser-dev/purser/internal/source"
)

// Reads is what one target read, or looked for, in the inventory.
type Reads struct {
	Everything bool // it asked a query, which reads all targets

	catalog  *Catalog
	target   *Source
	classes  map[string]classState
	patterns []string
}

// Covers reports whether adding, changing or removing the file or link at the absolute path can change the target.
func (r *Reads) Covers(path string) bool {
	c := r.catalog
	if c == nil {
		return false
	}
	path = filepath.Clean(path)
	if path == filepath.Join(c.root, ConfigName) {
		return true
	}
	if stem, ok := stemBelow(c.targetsDir, path); ok && (r.Everything || c.targetName(stem) == r.target.Name) {
		return true
	}
	if stem, ok := stemBelow(c.classesDir, path); ok && (r.Everything || r.wants(className(stem))) {
		return true
	}
	return slices.ContainsFunc(r.sources(), func(s *Source) bool { return s.isAt(path) })
}

func stemBelow(dir, path string) (string, bool) {
	rel, inside := source.Below(dir, path)
	stem, isYAML := cutExtension(filepath.ToSlash(rel))
	return stem, inside && isYAML
}

func (r *Reads) wants(class string) bool {
	return r.classes[class] != 0 || slices.ContainsFunc(r.patterns, func(pattern string) bool { return fnmatch.Match(pattern, class) })
}

func (r *Reads) sources() []*Source {
	if r.Everything {
		return append(r.catalog.Targets(), r.catalog.Classes()...)
	}
	sources := []*Source{r.target}
	for name := range r.classes {
		if class := r.catalog.classes[name]; class != nil {
			sources = append(sources, class)
		}
	}
	return sources
}

// isAt reports whether path is the file, a folder above it, or the file that its links lead to.
func (s *Source) isAt(path string) bool {
	if _, ok := source.Below(path, s.Path()); ok || !s.linked {
		return ok
	}
	mine, err := filepath.EvalSymlinks(s.Path())
	theirs, _ := filepath.EvalSymlinks(path)
	return err == nil && mine == theirs
}

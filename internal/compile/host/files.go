package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
)

func (h *host) newReader() *files.Reader {
	reader := h.tree.NewReader(h.staging.Dir)
	reader.OnContent = h.noteContent
	return reader
}

func (h *host) ReadFile(path string) ([]byte, error) { return h.step.reader.ReadFile(h.current(path)) }

func (h *host) Stat(path string) (fs.FileInfo, error) { return h.step.reader.Stat(h.current(path)) }

func (h *host) ReadDir(path string) ([]fs.DirEntry, error) {
	return h.step.reader.ReadDir(h.current(path))
}

func (h *host) Glob(pattern string) []string {
	base := h.settings.Dir
	if staged, outdated := h.stagedInstead(h.tree.Abs(pattern)); outdated && filepath.IsAbs(pattern) {
		name, _ := files.Below(h.staging.Dir, staged)
		h.noteLook(staged)
		matches, _ := h.step.reader.Glob(h.staging.Dir, name)
		for i, match := range matches {
			matches[i] = filepath.Join(strings.TrimSuffix(filepath.Clean(pattern), name), strings.TrimPrefix(match, h.staging.Dir))
		}
		return matches
	} else if outdated && staged == filepath.Join(h.staging.Dir, pattern) {
		base = h.staging.Dir
		h.noteLook(staged)
	}
	matches, _ := h.step.reader.Glob(base, pattern) // as in Python, what cannot be listed has no matches
	if !filepath.IsAbs(pattern) {
		for i, match := range matches {
			matches[i] = strings.TrimPrefix(match, base+string(os.PathSeparator))
		}
	}
	return matches
}

func (h *host) Display(path string) string {
	if name, ok := files.Below(h.staging.Dir, h.tree.Abs(path)); ok {
		return strings.TrimPrefix(filepath.ToSlash(name), projectFolder+"/")
	}
	return h.tree.Display(path)
}

// current returns the absolute path at which this run's version of a file is.
func (h *host) current(path string) string {
	path = h.tree.Abs(path)
	if staged, outdated := h.stagedInstead(path); outdated {
		path = staged
	} else if staged, own := h.projectFiles[path]; own {
		path = staged // in a check, the disk may have another target's
	}
	h.noteLook(path)
	return path
}

// stagedInstead reports whether path is this target's output of an earlier run, and where this run's is.
func (h *host) stagedInstead(path string) (staged string, outdated bool) {
	name, ok := h.publishedName(path)
	if !ok || h.folder == "" {
		return "", false
	}
	outdated = stage.Within(name, stage.Compiled+"/"+h.folder) || h.staging.Has(name)
	return filepath.Join(h.staging.Dir, name), outdated
}

// publishedName returns compiled/… for a path in a folder that an earlier run may have published.
func (h *host) publishedName(path string) (string, bool) {
	if !strings.Contains(path, stage.Compiled) {
		return "", false
	}
	parents := h.settings.SearchPaths[:len(h.settings.SearchPaths)-1]
	for _, parent := range slices.Concat(parents, []string{filepath.Dir(h.shared.Published)}) {
		if name, ok := files.Below(parent, path); ok && stage.Within(filepath.ToSlash(name), stage.Compiled) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
}

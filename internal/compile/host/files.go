package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (h *host) ReadFile(path string) ([]byte, error) {
	path = h.current(path)
	h.noteRead(path)
	return h.reader.ReadFile(path)
}

func (h *host) Stat(path string) (fs.FileInfo, error) { return h.reader.Stat(h.current(path)) }

func (h *host) ReadDir(path string) ([]fs.DirEntry, error) { return h.reader.ReadDir(h.current(path)) }

func (h *host) Depend(path string) {
	path = h.current(path)
	h.noteRead(path)
	h.reader.Depend(path)
}

func (h *host) Glob(pattern string) []string {
	base := h.settings.Dir
	if staged, outdated := h.stagedInstead(h.reader.Abs(pattern)); outdated && staged == filepath.Join(h.staging.Dir, pattern) {
		base = h.staging.Dir
		h.noteLook(staged)
	}
	matches := h.reader.Glob(base, pattern)
	if !filepath.IsAbs(pattern) {
		for i, match := range matches {
			matches[i] = strings.TrimPrefix(match, base+string(os.PathSeparator))
		}
	}
	return matches
}

func (h *host) Display(path string) string {
	if name, ok := files.Below(h.staging.Dir, h.reader.Abs(path)); ok {
		return filepath.ToSlash(name)
	}
	return h.reader.Display(path)
}

func (h *host) Find(name string) (string, bool) {
	if filepath.IsAbs(name) {
		_, err := h.Stat(name)
		return name, err == nil
	}
	for _, dir := range h.settings.SearchPaths {
		path := dir + string(os.PathSeparator) + name
		if staged, outdated := h.stagedInstead(filepath.Clean(path)); outdated {
			path = staged
		}
		h.noteLook(path)
		if _, err := h.reader.Stat(path); err == nil {
			return path, true
		}
	}
	return "", false
}

// current returns the absolute path at which this run's version of a file is.
func (h *host) current(path string) string {
	path = h.reader.Abs(path)
	if staged, outdated := h.stagedInstead(path); outdated {
		path = staged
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
	for _, parent := range slices.Concat(parents, []string{filepath.Dir(h.world.Published)}) {
		if name, ok := files.Below(parent, path); ok && stage.Within(filepath.ToSlash(name), stage.Compiled) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
}

// noteRead passes what the target has revealed so far on to a step that reads its output.
func (h *host) noteRead(path string) {
	if _, staged := files.Below(h.staging.Dir, path); staged {
		usage := h.session.Usage()
		h.step.sawRevealed = h.step.sawRevealed || usage.Revealed > 0
		h.step.sawSecret = h.step.sawSecret || usage.Secrets > 0
	}
}

func (h *host) EachMatch(visit func(path string) error) error {
	for _, pattern := range h.step.InputPaths {
		matches := h.matches(pattern.Text())
		if len(matches) == 0 && !h.step.IgnoreMissing {
			return h.noMatch(pattern)
		}
		for _, match := range matches {
			h.step.match = match
			if err := visit(match); err != nil {
				return err
			}
		}
		h.step.match = ""
	}
	return nil
}

// matches is in the order of the search paths, then by name.
func (h *host) matches(pattern string) []string {
	var all []string
	seen := map[string]bool{}
	for _, dir := range h.settings.SearchPaths {
		for _, match := range h.reader.Glob(dir, pattern) {
			match = filepath.Clean(match)
			_, published := h.publishedName(match)
			_, outdated := h.stagedInstead(match)
			if !seen[match] && !outdated && (!published || h.step.Type != "remove") {
				seen[match], all = true, append(all, match)
			}
		}
	}
	return all
}

func (h *host) noMatch(pattern value.Value) error {
	hint := h.nearestPath(pattern.Text())
	if hint == "" {
		hint = "add its folder with --search-paths, or set `ignore_missing: true` on the step"
	}
	return diag.Errorf(pattern.Pos(), "the input path %q matches nothing under the search paths (%s)",
		pattern.Text(), strings.Join(h.settings.SearchFlag, ", ")).WithHint(hint)
}

// nearestPath looks for a path that differs from a missing one in a single part.
func (h *host) nearestPath(missing string) string {
	if fnmatch.IsPattern(missing) || filepath.IsAbs(missing) {
		return ""
	}
	var candidates []string
	parts := strings.Split(missing, "/")
	for i := range parts {
		varied := slices.Clone(parts)
		varied[i] = "*"
		for _, dir := range h.settings.SearchPaths {
			for _, match := range h.reader.Glob(dir, strings.Join(varied, "/")) {
				candidates = append(candidates, filepath.ToSlash(strings.TrimPrefix(match, dir+string(os.PathSeparator))))
			}
		}
	}
	return suggest.Hint(missing, candidates)
}

package host

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc/worktree"
	"github.com/purser-dev/purser/pkg/diag"
)

func (h output) Remove(paths []string) error {
	var sources []string
	for _, path := range paths {
		name, staged := files.Below(h.staging.Dir, path)
		if !staged || name == "." {
			sources = append(sources, path)
			continue
		}
		h.step.rewrites = true
		if err := h.staging.Remove(filepath.ToSlash(name)); err != nil {
			return err
		}
	}
	if len(sources) == 0 {
		return nil
	}
	if err := h.checkRemovable(sources); err != nil {
		return err
	}
	defer func() {
		for _, path := range sources {
			h.forgetProjectFiles(path)
		}
	}()
	if h.shared.Mode != input.Build {
		h.step.runsAlways("it removes files")
		return nil
	}
	defer h.untrack("files that it removes")
	for _, path := range sources {
		isSource := !h.wroteAllOf(path)
		if err := os.RemoveAll(path); err != nil {
			return fmt.Errorf("cannot remove %s: %w", h.Display(path), err)
		}
		if isSource {
			note := diag.Notef(h.step.Entry.Pos(), "the remove step deleted %s from the project", h.Display(path))
			note.Urgent = true
			h.Warn(note)
		}
	}
	return nil
}

// checkRemovable looks at all sources before one is deleted.
func (h *host) checkRemovable(sources []string) error {
	project := files.Resolve(h.settings.Dir)
	var tracked []string
	if repository, inGit := worktree.Find(project); inGit && h.shared.Mode != input.Survey {
		index, err := repository.Tracked(h.ctx)
		if err != nil {
			return diag.Newf("cannot remove %s, since git cannot tell whether it tracks it", h.Display(sources[0])).WithDetail(diag.All(err)[0].Detail)
		}
		tracked = slices.Sorted(maps.Keys(index))
	}
	for _, path := range sources {
		// Links are followed up to the last name, which is itself what goes.
		if why := h.keptBecause(project, filepath.Join(files.Resolve(filepath.Dir(path)), filepath.Base(path)), tracked); why != "" {
			return diag.Newf("cannot remove %s: %s", h.Display(path), why).
				WithHint("to remove an earlier step's output, name it as compiled/TARGET/FILE")
		}
	}
	return nil
}

// keptBecause returns why a path without links must stay, or "".
func (h *host) keptBecause(project, path string, tracked []string) string {
	overlaps := func(dir string) bool {
		_, holds := files.Below(path, files.Resolve(dir))
		_, inside := files.Below(files.Resolve(dir), path)
		return holds || inside
	}
	name, inside := files.Below(project, path)
	name = filepath.ToSlash(name)
	_, holdsInventory := files.Below(path, files.Resolve(h.shared.InventoryDir))
	switch {
	case !inside || name == ".":
		return "it is not inside the project"
	case overlaps(h.shared.Published):
		return "that would delete the output of an earlier run"
	case holdsInventory:
		return "that would delete the inventory"
	}
	if i := slices.IndexFunc(tracked, func(file string) bool { return stage.Within(file, name) || stage.Within(name, file) }); i >= 0 {
		return "git tracks " + tracked[i]
	}
	if precious := findPrecious(name, path); precious != "" {
		return "purser never removes " + precious
	}
	return ""
}

// findPrecious returns the name of something precious that a path lies in or holds, or "".
func findPrecious(name, path string) (found string) {
	parts := strings.Split(name, "/")
	if i := slices.IndexFunc(parts, files.IsPrecious); i >= 0 {
		return strings.Join(parts[:i+1], "/")
	}
	_ = filepath.WalkDir(path, func(below string, entry fs.DirEntry, err error) error {
		if err == nil && files.IsPrecious(entry.Name()) {
			found = name + filepath.ToSlash(below[len(path):])
			return fs.SkipAll
		}
		return nil // what cannot be read cannot be removed either
	})
	return found
}

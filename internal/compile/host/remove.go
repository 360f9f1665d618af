package host

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

func (h output) Remove(path string) error {
	if name, staged := files.Below(h.staging.Dir, path); staged && name != "." {
		h.step.rewrites = true
		return h.staging.Remove(filepath.ToSlash(name))
	}
	name, err := h.removable(path)
	if err != nil {
		return err
	}
	if h.shared.Mode != Build {
		h.step.runsAlways("it removes files")
		return nil
	}
	defer h.untrack("files that it removes")
	if err := os.RemoveAll(path); err != nil {
		return fmt.Errorf("cannot remove %s: %w", name, err)
	}
	return nil
}

// removable checks that path lies inside the project, wherever links lead, and spares the published output.
func (h *host) removable(path string) (name string, err error) {
	name = h.Display(path)
	project, err := filepath.EvalSymlinks(h.settings.Dir)
	if err != nil {
		return "", err
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", fmt.Errorf("cannot remove %s: %w", name, err)
	}
	resolved := filepath.Join(parent, filepath.Base(path))
	if rel, inside := files.Below(project, resolved); !inside || rel == "." {
		return "", diag.Errorf(diag.Pos{}, "cannot remove %s: it is not inside the project", name).
			WithHint("to remove an earlier step's output, name it as compiled/TARGET/FILE")
	}
	if published, err := filepath.EvalSymlinks(h.shared.Published); err == nil {
		_, holds := files.Below(resolved, published)
		_, inside := files.Below(published, resolved)
		if holds || inside {
			return "", fmt.Errorf("cannot remove %s: that would delete the output of an earlier run", name)
		}
	}
	return name, nil
}

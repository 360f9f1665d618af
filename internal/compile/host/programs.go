package host

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
)

func (h *host) Run(ctx context.Context, command proc.Command) ([]byte, error) {
	if h.world.Mode == Survey {
		h.unwritten = append(h.unwritten, filepath.Join(h.staging.Dir, h.step.dir))
		return nil, input.ErrNotRun
	}
	if command.Dir == "" {
		command.Dir = h.settings.Dir
	}
	defer h.untrack(filepath.Base(command.Program))
	return proc.Run(ctx, command)
}

func (h *host) Untracked(what string) error {
	h.untrack(what)
	h.noteRead(h.staging.Dir) // nobody knows that it does not
	if h.world.Mode == Survey {
		return input.ErrNotRun
	}
	return nil
}

// noteLook gives up a survey when code looks at output that a program would have written, since it could go on to read anything.
func (h *host) noteLook(path string) {
	if len(h.unwritten) == 0 || h.step.Type != "jsonnet" && h.step.Type != "jinja2" {
		return
	}
	if slices.ContainsFunc(h.unwritten, files.Read{Path: filepath.Clean(path)}.Covers) {
		h.untrack("the output of a program")
	}
}

// untrack stops trusting what is known about files.
func (h *host) untrack(what string) {
	if h.outcome.Untracked == "" {
		h.outcome.Untracked = what
	}
	h.staging.Share()
	h.world.Tree.Forget()
}

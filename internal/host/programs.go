package host

import (
	"context"
	"path/filepath"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
)

func (h *host) Run(ctx context.Context, command proc.Command) ([]byte, error) {
	if h.world.Mode == Survey {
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

// untrack stops trusting what is known about files.
func (h *host) untrack(what string) {
	if h.outcome.Untracked == "" {
		h.outcome.Untracked = what
	}
	h.staging.Share()
	h.world.Tree.Forget()
}

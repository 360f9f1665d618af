package host

import (
	"context"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// reservations keep a file that a target wrote into the project as it is until that target ends, since its programs
// read the disk. Another target that has other bytes for the file waits.
type reservations struct {
	mu      sync.Mutex
	running map[*holder]bool
}

type holder struct {
	target   string
	files    map[string]files.Digest
	waitsFor *holder
	ended    chan struct{}
}

func newHolder(target string) *holder {
	return &holder{target: target, files: map[string]files.Digest{}, ended: make(chan struct{})}
}

func (r *reservations) take(ctx context.Context, by *holder, path string, digest files.Digest) error {
	for {
		rival, err := r.try(by, path, digest)
		if rival == nil {
			return err
		}
		select {
		case <-rival.ended:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// try takes the file, or returns whom to wait for.
func (r *reservations) try(by *holder, path string, digest files.Digest) (rival *holder, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	by.waitsFor = nil
	for other := range r.running {
		if held, holds := other.files[path]; other == by || !holds || held == digest {
			continue
		}
		for waiting := other; waiting != nil; waiting = waiting.waitsFor {
			if waiting == by {
				return nil, diag.Newf("the target %s writes the same files into the project, with other content and in another order", other.target).
					WithHint("give each target an output_path of its own, or pass -p 1")
			}
		}
		by.waitsFor = other
		return other, nil
	}
	if r.running == nil {
		r.running = map[*holder]bool{}
	}
	r.running[by], by.files[path] = true, digest
	return nil, nil //nolint:nilnil // nobody is in the way
}

func (r *reservations) release(by *holder) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.running, by)
	by.waitsFor = nil
	close(by.ended)
}

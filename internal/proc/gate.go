package proc

import "context"

// A Gate admits a bounded number of callers at a time.
type Gate chan struct{}

// Enter waits for a place, or for ctx to end.
func (g Gate) Enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave gives the place back.
func (g Gate) Leave() { <-g }

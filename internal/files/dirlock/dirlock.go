// Package dirlock lets processes take turns at a folder without leaving a file in it.
// The system releases a lock when its process dies.
package dirlock

import (
	"context"
	"fmt"
	"time"
)

const retryDelay = 10 * time.Millisecond

// Lock waits until it holds dir, which must exist, or until ctx ends.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	lock := lockFor(dir)
	if _, err := lock.TryLockContext(ctx, retryDelay); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// TryLock takes dir if nobody holds it.
func TryLock(dir string) (unlock func(), ok bool) {
	lock := lockFor(dir)
	if ok, err := lock.TryLock(); !ok || err != nil {
		return nil, false
	}
	return func() { _ = lock.Close() }, true
}

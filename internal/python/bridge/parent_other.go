//go:build !linux

package bridge

import (
	"context"
	"sync/atomic"

	"github.com/purser-dev/purser/pkg/value"
)

// A Parent forks nothing here: Windows cannot fork, and macOS's libraries may crash in a fork.
type Parent struct{ kadetFile atomic.Pointer[value.Value] }

// Close does nothing.
func (*Parent) Close() {}

func (*Parent) fork(context.Context, string) *child { return nil }

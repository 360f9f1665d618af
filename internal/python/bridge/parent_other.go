//go:build !linux

package bridge

import "context"

// Nothing forks here: Windows cannot, and macOS's libraries may crash in a fork.
type parent struct{}

func (*parent) close() {}

func (*Interpreter) fork(context.Context, []byte) *child { return nil }

// Command purser compiles an inventory of YAML classes into each target's files.
package main

import (
	"context"
	"errors"
	"os"

	_ "github.com/purser-dev/purser/cmd/purser/collector"
	"github.com/purser-dev/purser/internal/cli"
)

func main() {
	ctx, cancel := untilSignal()
	code := cli.Run(ctx, os.Args[1:], cli.Streams{
		In: interruptible{ctx, os.Stdin}, Out: stopWhenClosed(ctx, cancel, os.Stdout), Err: stopWhenClosed(ctx, cancel, os.Stderr),
	})
	if stop, ok := errors.AsType[interruption](context.Cause(ctx)); ok && code != 0 {
		code = stop.exitCode()
	}
	os.Exit(code)
}

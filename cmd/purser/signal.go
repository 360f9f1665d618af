package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Clean-up takes far less than this. A command that is still running then is stuck in
// something that cannot be cancelled, such as a read from a terminal.
const cleanUpTime = 5 * time.Second

// An interruption is the signal that stopped the run.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return "stopped by a signal: " + i.signal.String() }

// exitCode is what a shell reports for a program that the signal killed.
func (i interruption) exitCode() int { return 128 + int(i.signal) }

// untilSignal returns a context that ends, with an interruption as its cause, when the user stops the program.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup stays in force
			signal.Notify(signals, s)
		}
	}
	go func() {
		stop := interruption{(<-signals).(syscall.Signal)}
		cancel(stop)
		time.Sleep(cleanUpTime)
		os.Exit(stop.exitCode())
	}()
	return ctx
}

// An interruptible reader gives up when its context ends, even in a blocked read.
type interruptible struct {
	ctx  context.Context
	file *os.File
}

func (r interruptible) Read(p []byte) (int, error) {
	type outcome struct {
		n   int
		err error
	}
	buffer, done := make([]byte, len(p)), make(chan outcome, 1)
	go func() {
		n, err := r.file.Read(buffer)
		done <- outcome{n, err}
	}()
	select {
	case read := <-done:
		return copy(p, buffer[:read.n]), read.err
	case <-r.ctx.Done():
		return 0, context.Cause(r.ctx)
	}
}

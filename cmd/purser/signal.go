package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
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
func untilSignal() (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup stays in force
			signal.Notify(signals, s)
		}
	}
	go func() { cancel(interruption{(<-signals).(syscall.Signal)}) }()
	context.AfterFunc(ctx, func() {
		time.Sleep(cleanUpTime)
		stop, _ := errors.AsType[interruption](context.Cause(ctx))
		os.Exit(stop.exitCode())
	})
	return ctx, cancel
}

// A pipe is output whose reader may leave, as head does. That stops the run as any signal does, and in silence.
type pipe struct {
	file *os.File
	ctx  context.Context
	stop context.CancelCauseFunc
}

// stopWhenClosed returns the writer for a standard stream. By default, Go would end the program before it has cleaned up.
func stopWhenClosed(ctx context.Context, stop context.CancelCauseFunc, file *os.File) io.Writer {
	if term.IsTerminal(int(file.Fd())) {
		return file
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return pipe{file, ctx, stop}
}

func (p pipe) Write(data []byte) (int, error) {
	closed := interruption{syscall.SIGPIPE}
	if errors.Is(context.Cause(p.ctx), closed) {
		return 0, closed
	}
	n, err := p.file.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		p.stop(closed)
	}
	return n, err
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

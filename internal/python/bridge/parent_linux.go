package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/purser-dev/purser/pkg/value"
)

// A Parent is an interpreter that has imported kadet and run none of the project's code. It forks each
// target's child, which saves that import. It starts only after a component has imported kadet, and if
// anything about it fails, targets start interpreters of their own. fork.py is the other half.
//
// The zero value is ready, and safe for concurrent use.
type Parent struct {
	kadetFile atomic.Pointer[value.Value] // where the first component found kadet
	once      sync.Once
	process   *child // nil unless it serves
	requests  *os.File
}

// Close ends the parent.
func (p *Parent) Close() {
	p.once.Do(func() {})
	if p.process != nil {
		p.requests.Close()
		p.process.stop()
	}
}

// fork returns a child that is ready for calls, or nil.
func (p *Parent) fork(ctx context.Context, dir string) *child {
	if p == nil || p.kadetFile.Load() == nil {
		return nil
	}
	if p.once.Do(func() { p.start(ctx, dir) }); p.process == nil {
		return nil
	}
	ours, theirs, err := socketPairs(3)
	if err != nil {
		return nil
	}
	printed, stderr, err := os.Pipe() // a socket would break open("/dev/stderr")
	ours, theirs = append(ours, printed), append(theirs, stderr)
	if err != nil {
		closeAll(append(ours, theirs...))
		return nil
	}
	descriptors := make([]int, len(theirs))
	for i, file := range theirs {
		descriptors[i] = int(file.Fd())
	}
	err = syscall.Sendmsg(int(p.requests.Fd()), []byte{0}, syscall.UnixRights(descriptors...), nil, syscall.MSG_NOSIGNAL)
	if closeAll(theirs); err != nil {
		closeAll(ours)
		return nil
	}
	c := adopt(dir, ours[0], ours[1], ours[2], ours[3])
	defer context.AfterFunc(ctx, c.kill)()
	if reply, err := c.receive(); err != nil || string(reply) != succeeded {
		c.discard()
		return nil
	}
	return c
}

// succeeded is the reply of a handler that returns nothing.
const succeeded = `{"result":null}` + "\n"

func (p *Parent) start(ctx context.Context, dir string) {
	ours, theirs, err := socketPairs(1)
	if err != nil {
		return
	}
	c, err := startChild(ctx, dir, theirs...)
	if closeAll(theirs); err != nil {
		closeAll(ours)
		return
	}
	defer context.AfterFunc(ctx, c.kill)()
	reply, err := roundTrip(c, encoder{}, request("become_parent", *p.kadetFile.Load()))
	if err != nil || !reply.Get("error").IsNull() || c.send(encoder{}, request("serve_forks")) != nil {
		c.discard()
		closeAll(ours)
		return
	}
	p.process, p.requests = c, ours[0]
}

// adopt returns the forked child at the far end of these files. Closing control kills it and its own children.
func adopt(dir string, stdin, stdout, control, stderr *os.File) *child {
	c := newChild(dir)
	c.stdin, c.stdout, c.lines = stdin, stdout, bufio.NewReader(stdout)
	c.kill = func() { control.Close() }
	copied := make(chan struct{})
	go func() {
		_, _ = io.Copy(&c.printed, stderr) // what arrived is kept
		close(copied)
	}()
	go func() {
		c.status = readStatus(control)
		// A process that the child started may hold the other ends.
		deadline := time.Now().Add(exitGrace)
		for _, file := range []*os.File{stdin, stdout, stderr} {
			_ = file.SetDeadline(deadline) // stop may have closed it
		}
		<-copied
		stderr.Close()
		close(c.exited)
	}()
	return c
}

// readStatus waits for the child's exit, and words it as os/exec does.
func readStatus(control io.Reader) error {
	var status syscall.WaitStatus
	switch _, err := fmt.Fscan(control, &status); {
	case err != nil:
		return errors.New("signal: killed")
	case status.Signaled():
		return fmt.Errorf("signal: %s", status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return nil
}

// socketPairs returns the ends of n connections. Ours have deadlines, and theirs block as Python expects.
func socketPairs(n int) (ours, theirs []*os.File, err error) {
	for range n {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
		if err != nil {
			closeAll(append(ours, theirs...))
			return nil, nil, err
		}
		_ = syscall.SetNonblock(pair[0], true) // it cannot fail on a new socket
		ours, theirs = append(ours, os.NewFile(uintptr(pair[0]), "python")), append(theirs, os.NewFile(uintptr(pair[1]), "purser"))
	}
	return ours, theirs, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

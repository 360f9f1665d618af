package bridge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// A parent is the process that forks all others. If anything about it fails, bridges start interpreters
// of their own. fork.py is the other half, and says what the children share.
type parent struct {
	once     sync.Once
	process  *child // nil unless it serves
	requests *os.File
}

// The first byte of a request says whether the child may come from a template that has begun on the same call.
const (
	fromTemplate = 'S'
	fromParent   = 'P'
)

func (p *parent) close() {
	p.once.Do(func() {})
	if p.process != nil {
		p.requests.Close()
		p.process.stop()
	}
}

// fork returns a child that is answering call, or nil.
func (i *Interpreter) fork(ctx context.Context, call []byte) *child {
	if i.parent.once.Do(func() { i.startParent(ctx) }); i.parent.process == nil {
		return nil
	}
	for _, origin := range []byte{fromTemplate, fromParent} {
		if c := i.askParent(ctx, append([]byte{origin}, call...)); c != nil || ctx.Err() != nil {
			return c
		}
	}
	return nil
}

func (i *Interpreter) askParent(ctx context.Context, request []byte) *child {
	ours, theirs, err := socketPairs(3, syscall.SOCK_STREAM)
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
	for n, file := range theirs {
		descriptors[n] = int(file.Fd())
	}
	err = send(i.parent.requests, request, descriptors)
	if closeAll(theirs); err != nil {
		closeAll(ours)
		return nil
	}
	c := i.adopt(ours[0], ours[1], ours[2], ours[3])
	defer context.AfterFunc(ctx, c.kill)()
	if c.awaitGreeting() != nil {
		return nil
	}
	return c
}

// send passes descriptors with a message, and waits if the parent is behind.
func send(socket *os.File, message []byte, descriptors []int) (err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	waitErr := raw.Write(func(fd uintptr) bool {
		err = syscall.Sendmsg(int(fd), message, syscall.UnixRights(descriptors...), nil, syscall.MSG_NOSIGNAL)
		return !errors.Is(err, syscall.EAGAIN)
	})
	return cmp.Or(waitErr, err)
}

func (i *Interpreter) startParent(ctx context.Context) {
	ours, theirs, err := socketPairs(1, syscall.SOCK_SEQPACKET)
	if err != nil {
		return
	}
	c, err := i.start(ctx, theirs...)
	if closeAll(theirs); err != nil {
		closeAll(ours)
		return
	}
	_, _ = io.WriteString(c.stdin, `{"call":"serve_forks"}`+"\n") // if it is gone, so is its socket
	i.parent.process, i.parent.requests = c, ours[0]
}

// adopt returns the forked child at the far end of these files. Closing control kills it and its own children.
func (i *Interpreter) adopt(stdin, stdout, control, stderr *os.File) *child {
	c := i.newChild()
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
func socketPairs(n, kind int) (ours, theirs []*os.File, err error) {
	for range n {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, kind|syscall.SOCK_CLOEXEC, 0)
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

package bridge

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

//go:embed python/boot.py
var bootSource string

//go:embed python/*/*.py python/*/*/*.py
var packages embed.FS

const (
	// One short line survives the batch files that stand in for Python on Windows.
	starter = `import sys; exec(compile(eval(sys.stdin.buffer.readline()), '<purser>/boot.py', 'exec'))`
	// Whatever the interpreter prints before this line, from a sitecustomize.py for example, is skipped.
	greeting = "purser bridge ready\n"
	// How long a child may take to flush its files and exit, before it is killed.
	exitGrace = 2 * time.Second
	// Only the end of what a child prints is kept.
	maxPrinted = 32 << 10
)

// bootLines is what starter and boot.py read: the latter, then the packages by file name.
var bootLines = sync.OnceValues(func() ([]byte, error) {
	sources := map[string]string{}
	err := fs.WalkDir(packages, "python", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := packages.ReadFile(path)
		sources[strings.TrimPrefix(path, "python/")] = string(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	lines := bytes.NewBufferString(pyfmt.QuoteBytes(bootSource) + "\n")
	err = json.NewEncoder(lines).Encode(sources)
	return lines.Bytes(), err
})

// A child is a running interpreter that exchanges lines with purser.
type child struct {
	command proc.Command
	stdin   io.WriteCloser
	stdout  io.Closer
	lines   *bufio.Reader
	kill    context.CancelFunc

	exited  chan struct{} // once closed, the fields below may be read
	status  error
	printed tail
}

func (i *Interpreter) newChild() *child {
	command := proc.Python(i.Program, i.Dir, starter, "kadet components and Python filters need")
	return &child{exited: make(chan struct{}), command: command}
}

// start starts a process, which gets files as its descriptors from 3 on, and waits until it is ready for calls.
func (i *Interpreter) start(ctx context.Context, files ...*os.File) (*child, error) {
	c := i.newChild()
	lifetime, kill := context.WithCancel(context.Background())
	cmd := c.command.Prepare(lifetime)
	// Unlike StdoutPipe, this ends when the child does, even if a process that it forked lives on.
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = writer, &c.printed, files
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, c.command.Failure(err, "")
	}
	c.stdin, c.stdout, c.lines, c.kill = stdin, reader, bufio.NewReader(reader), kill
	go func() {
		c.status = cmd.Wait()
		close(c.exited)
		writer.Close()
	}()
	defer context.AfterFunc(ctx, kill)()
	if err := c.boot(); err != nil {
		c.discard()
		return nil, err
	}
	return c, nil
}

// boot sends the embedded packages.
func (c *child) boot() error {
	lines, err := bootLines()
	if err != nil {
		return err
	}
	// The child may print before it reads. A failed write shows as the end of its output.
	go c.stdin.Write(lines) //nolint:errcheck // see above
	return c.awaitGreeting()
}

func (c *child) awaitGreeting() error {
	for {
		line, err := c.receive()
		if err != nil || string(line) == greeting {
			return err
		}
	}
}

// roundTrip sends line, which is empty if the child has had its call already, and returns the next message.
func (c *child) roundTrip(line []byte) (value.Value, error) {
	if _, err := c.stdin.Write(line); err != nil && len(line) > 0 {
		return value.Value{}, c.death()
	}
	line, err := c.receive()
	if err != nil {
		return value.Value{}, err
	}
	return decode(line)
}

func (c *child) receive() ([]byte, error) {
	line, err := c.lines.ReadBytes('\n')
	if err != nil {
		return nil, c.death()
	}
	return line, nil
}

// death describes a child that stopped in the middle of a call.
func (c *child) death() error {
	printed := c.stop()
	status := c.status
	if status == nil || errors.Is(status, exec.ErrWaitDelay) {
		status = errors.New("it exited without an answer")
	}
	return c.command.Failure(status, printed)
}

// discard ends the child at once.
func (c *child) discard() {
	c.kill()
	c.stop()
}

// stop ends the child, and returns what it printed if that was not returned before.
func (c *child) stop() string {
	c.stdin.Close()
	c.stdout.Close()
	patience := time.AfterFunc(exitGrace, c.kill)
	<-c.exited
	patience.Stop()
	c.kill()
	return c.printed.take()
}

// A tail is a writer that keeps the last maxPrinted bytes.
type tail struct {
	text []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if extra := len(t.text) - maxPrinted; extra > 0 {
		t.text, t.cut = t.text[extra:], true
	}
	return len(p), nil
}

func (t *tail) take() string {
	text := string(t.text)
	if t.cut {
		// A partial line could hold the part of a secret that redaction does not recognise.
		_, text, _ = strings.Cut(text, "\n")
		text = "(earlier output is left out)\n" + text
	}
	*t = tail{}
	return strings.TrimSpace(text)
}

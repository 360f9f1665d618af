package python

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // for the child's program
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/python/pyfmt"
)

var (
	//go:embed boot.py
	bootSource string
	//go:embed purser_handles.py
	handlesSource string
	//go:embed purser_observer.py
	observerSource string
	//go:embed serve.py
	serveSource string
)

const (
	// One short line survives the batch files that stand in for Python on Windows.
	starter = `import sys; exec(compile(eval(sys.stdin.buffer.readline()), '<purser>', 'exec'))`
	// Whatever the interpreter prints before this line, from a sitecustomize.py for example, is skipped.
	greeting = "purser resolvers ready\n"
)

// A child is a running interpreter that exchanges lines of JSON with purser.
type child struct {
	command proc.Command
	cmd     *exec.Cmd
	kill    context.CancelFunc
	stdin   io.Writer
	stdout  *bufio.Reader
	stderr  bytes.Buffer // until serve.py takes it over
}

func startChild(dir string) (*child, error) {
	c := &child{command: proc.Python(proc.PythonProgram(), dir, starter, "resolvers.py needs")}
	var lifetime context.Context
	lifetime, c.kill = context.WithCancel(context.Background())
	c.cmd = c.command.Prepare(lifetime)
	c.cmd.Stderr = &c.stderr
	stdin, inErr := c.cmd.StdinPipe()
	stdout, outErr := c.cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		c.kill()
		return nil, c.command.Failure(err, "")
	}
	c.stdin, c.stdout = stdin, bufio.NewReader(stdout)
	return c, nil
}

// boot sends the child its program: what starter reads, then what boot.py reads, in its order.
func (c *child) boot() error {
	var lines strings.Builder
	for _, source := range []string{bootSource, handlesSource, observerSource, serveSource} {
		lines.WriteString(pyfmt.QuoteBytes(source) + "\n")
	}
	_, err := io.WriteString(c.stdin, lines.String())
	for line := ""; err == nil && !strings.HasSuffix(line, greeting); {
		line, err = c.stdout.ReadString('\n')
	}
	return err
}

func (c *child) exchange(sent message) (received message, err error) {
	if err = json.NewEncoder(c.stdin).Encode(sent); err != nil {
		return received, err
	}
	line, err := c.stdout.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &received)
	}
	return received, err
}

// stop ends the child, and describes it as one that ended in the middle of a call.
func (c *child) stop() error {
	c.kill()
	_ = c.cmd.Wait() // it was killed
	return c.command.Failure(errors.New("it ended without an answer"), c.stderr.String())
}

package python

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the child's program
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/python/pyfmt"
)

//go:embed serve.py
var program string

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
	c := &child{command: proc.Command{
		Program: cmp.Or(os.Getenv("PURSER_PYTHON"), "python3"),
		Args:    []string{"-B", "-u", "-c", starter}, // -B: no __pycache__ in the project
		Dir:     dir,
		// A set of strings then has the same order on every run.
		Env:         append(os.Environ(), "PYTHONHASHSEED="+cmp.Or(os.Getenv("PYTHONHASHSEED"), "0")),
		InstallHint: "resolvers.py needs Python 3.9 or later: install it as python3, or name it in PURSER_PYTHON",
	}}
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

// boot sends the child its program.
func (c *child) boot() error {
	_, err := io.WriteString(c.stdin, pyfmt.QuoteBytes(program)+"\n")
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

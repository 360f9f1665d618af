// Package examples tests the example projects, their pipelines and the README's commands.
package examples

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/purser-dev/purser/internal/cli"
)

func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"purser": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}})
}

const commit = "git add -A; git -c user.name=test -c user.email=test@example.com commit -qm change"

// A checkout is a scratch copy of an example.
type checkout struct {
	t         *testing.T
	dir, home string
}

func checkOut(t *testing.T, example string) checkout {
	t.Parallel()
	c := checkout{t, t.TempDir(), t.TempDir()}
	if example != "" {
		c.must(os.CopyFS(c.dir, os.DirFS(example)))
	}
	return c
}

func (c checkout) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) read(name string) []byte {
	c.t.Helper()
	data, err := os.ReadFile(filepath.Join(c.dir, name))
	c.must(err)
	return data
}

// try runs a script as CI systems do, with kubectl standing for a command that keeps what it is given.
func (c checkout) try(script string, env ...string) (string, error) {
	cmd := exec.CommandContext(c.t.Context(), "bash", "-eo", "pipefail", "-c", `kubectl() { cat > "$HOME/applied"; }`+"\n"+script)
	cmd.Dir = c.dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "GORACE=" + os.Getenv("GORACE")}, env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (c checkout) run(script string, env ...string) string {
	c.t.Helper()
	output, err := c.try(script, env...)
	if err != nil {
		c.t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	return output
}

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

func TestMain(m *testing.M) {
	// A program built with -race sleeps for a second when it exits.
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(closingServers{m}, map[string]func(){"purser": main})
}

// TestScripts runs testdata/GROUP/TOPIC/*.txtar. The expectations in parity were recorded from Kapitan.
func TestScripts(t *testing.T) {
	topics, err := filepath.Glob("testdata/*/*")
	if err != nil || len(topics) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, dir := range topics {
		if scripts, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); len(scripts) == 0 {
			continue
		}
		name := strings.TrimPrefix(filepath.ToSlash(dir), "testdata/")
		t.Run(name, func(t *testing.T) {
			testscript.RunT(scriptT{t}, testscript.Params{
				Dir:                 dir,
				RequireExplicitExec: true,
				RequireUniqueNames:  true,
				Condition:           condition,
				Cmds:                map[string]func(*testscript.TestScript, bool, []string){"tree": tree, "usekadet": useKadet},
				Setup:               func(env *testscript.Env) error { return setUp(env, strings.HasPrefix(name, "parity/")) },
			})
		})
	}
}

func setUp(env *testscript.Env, parity bool) error {
	env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
	env.Setenv("LANG", "C.UTF-8")
	env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	if parity {
		env.Setenv("PURSER_QUOTING", "kapitan")
		env.Setenv("PURSER_REVEAL_ENV", "false")
	}
	return os.Mkdir(env.Getenv("HOME"), 0o700)
}

// scriptT turns a skipped script into a failure in CI.
type scriptT struct{ *testing.T }

func (t scriptT) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(scriptT{t}) })
}

func (t scriptT) Verbose() bool { return false }

func (t scriptT) Skip(args ...any) {
	if proctest.InCI() {
		t.Fatal("no script may skip in CI:", fmt.Sprint(args...))
	}
	t.T.Skip(args...)
}

// tree prints every file under its argument: a header line, then the exact bytes.
func tree(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: tree FILE_OR_FOLDER")
	}
	base := ts.MkAbs(".")
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(base, path)
		if info.Mode()&0o100 != 0 {
			name += " (executable)"
		}
		if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, "\n\\ no newline at end of file\n"...)
		}
		_, err = fmt.Fprintf(ts.Stdout(), "==> %s\n%s", filepath.ToSlash(name), data)
		return err
	}))
}

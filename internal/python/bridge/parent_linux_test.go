package bridge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const evaluator = `
import os, sys
forked = "kadet" in sys.modules
import kadet, random, time
def main(expression):
    return eval(expression)
`

// A family is a run whose targets each evaluate one expression.
type family struct {
	dir    string
	parent *Parent
}

// newFamily runs the first target, so that later ones may be forked.
func newFamily(t *testing.T, source string) family {
	t.Helper()
	proctest.Need(t, "python3")
	double, err := filepath.Abs("testdata/site")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PYTHONPATH", double)
	own := map[string]string{"c/__init__.py": source, "vendor/kadet.py": ""}
	f := family{newHost(t, own).dir, &Parent{}}
	t.Cleanup(f.parent.Close)
	f.want(t, "forked", "False")
	return f
}

// run returns the result's repr, and what was printed.
func (f family) run(ctx context.Context, expression string) (result, printed string, err error) {
	host := &testHost{dir: f.dir}
	bridge := New(host, f.parent)
	got, err := bridge.RunComponent(ctx, filepath.Join(f.dir, "c"), value.NewString(expression))
	bridge.Close()
	for _, note := range host.notes {
		printed += note.Detail
	}
	return pyfmt.Repr(got), printed, err
}

func (f family) want(t *testing.T, expression, want string) {
	t.Helper()
	if got, _, err := f.run(t.Context(), expression); got != want || err != nil {
		t.Errorf("%s: got %s, %v, want %s", expression, got, err, want)
	}
}

func TestForkedTargetsShareNoState(t *testing.T) {
	f := newFamily(t, evaluator)
	f.want(t, `setattr(kadet, "mark", 1), os.environ.update(MARK="1"), os.chdir("/"), forked`, "[None, None, None, True]")
	f.want(t, `hasattr(kadet, "mark"), "MARK" in os.environ, os.path.isdir("c"), forked`, "[False, False, True, True]")
	f.want(t, `kadet.ABORT_EXCEPTION_TYPE.__name__`, "'CompileError'")

	results := make([]string, 8)
	var targets errgroup.Group
	for i := range results {
		targets.Go(func() error {
			result, printed, err := f.run(t.Context(), `[(open("/dev/stderr", "w").write(r), r)[1] for r in [str(random.random())]]`)
			if results[i] = result; result != "['"+printed+"']" {
				t.Errorf("a target returned %s and printed %q", result, printed)
			}
			return err
		})
	}
	if err := targets.Wait(); err != nil || strings.Count(strings.Join(results, ""), results[0]) != 1 {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestAForkedChildsEndIsReported(t *testing.T) {
	f := newFamily(t, evaluator)
	for end, want := range map[string]string{
		"os._exit(7)":              "exit status 7",
		"os._exit(0)":              "it exited without an answer",
		"os.kill(os.getpid(), 15)": "signal: terminated",
	} {
		_, _, err := f.run(t.Context(), `print("last words", forked), `+end)
		if d, ok := errors.AsType[*diag.Diagnostic](err); !ok || !strings.HasSuffix(d.Message, want) || d.Detail != "last words True" {
			t.Errorf("%s: got %#v", end, err)
		}
	}
}

func TestCancellingKillsAForkedChildAlone(t *testing.T) {
	f := newFamily(t, evaluator)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(f.dir, "started")); err == nil {
				cancel()
			}
		}
	}()
	if _, _, err := f.run(ctx, `os.system("touch started; sleep 600")`); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.want(t, "forked", "True")
	if f.parent.Close(); f.parent.process.status != nil {
		t.Errorf("the parent waited for a child until it was killed: %v", f.parent.process.status)
	}
}

func TestTargetsOutliveTheParent(t *testing.T) {
	f := newFamily(t, evaluator)
	f.want(t, "forked", "True")
	f.parent.process.discard()
	f.want(t, "forked", "False")
}

func TestKadetIsNotImportedForComponentsThatDoNotUseTheInstalledOne(t *testing.T) {
	for _, line := range []string{"", "sys.path.insert(0, 'vendor'); import kadet"} {
		newFamily(t, strings.Replace(evaluator, "import kadet, random, time", line, 1)).want(t, "forked", "False")
	}
}

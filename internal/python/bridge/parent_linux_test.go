package bridge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// pid returns the id of the process without purser seeing it, and so tells who ran a line.
const pid = "import os, posix, sys\npid = posix.getpid\n"

// evalIn returns what each target's evaluator gives as text.
func (r testRun) evalIn(expression string, names ...string) []string {
	r.t.Helper()
	results := make([]string, len(names))
	var targets errgroup.Group
	for i, name := range names {
		target := r.target(name)
		targets.Go(func() error {
			defer target.Close()
			got, err := target.run(r.t.Context(), value.NewString("str("+expression+")"))
			results[i] = got.Text()
			return err
		})
	}
	if err := targets.Wait(); err != nil {
		r.t.Fatal(err)
	}
	return results
}

func distinct(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }

func TestAnImportIsSharedUntilItCanDiffer(t *testing.T) {
	t.Parallel()
	for statement, imports := range map[string]int{
		"import logging; logging.warning('x')":                        1,
		"open('data').close(); os.environ.get('HOME')":                1,
		"kadet.load_from_search_paths('library')":                     1,
		"import random; random.seed(1); random.random()":              1,
		"kadet.current_target.get()":                                  3,
		"kadet.search_paths.get()":                                    3,
		"import time; time.time()":                                    3,
		"import random; random.random()":                              3,
		"import tempfile; kept = tempfile.TemporaryDirectory()":       3,
		"import threading; threading.Thread(target=int).start()":      3,
		"open('staging/x', 'w').close()":                              3,
		"os.system('true')":                                           3,
		"from kapitan.resources import inventory; inventory([], 'b')": 3,
	} {
		r := newRun(t, pid+"from kapitan.inputs import kadet\nbefore = pid()\n"+statement+"\nafter = pid()"+evaluator, "data", "", "library/__init__.py", "")
		if before, after := r.evalIn("before", "a", "b", "c"), r.evalIn("after", "a", "b", "c"); distinct(before) != 1 || distinct(after) != imports {
			t.Errorf("%s: the line before ran in %v, and the line after in %v", statement, before, after)
		}
	}
}

func TestEachTargetHasItsOwnState(t *testing.T) {
	useKadet(t)
	r := newRun(t, pid+`
import kadet, random
from kapitan.inputs.kadet import current_target
print("importing")
random.seed(1)
seen = [current_target.get()]`+evaluator)
	r.want("a", `setattr(kadet, "mark", 1), os.environ.update(MARK="1"), os.chdir("/"), seen.append(1)`, "[None, None, None, None]")
	r.want("b", `hasattr(kadet, "mark"), "MARK" in os.environ, os.path.isdir("c"), seen`, "[False, False, True, ['b']]")
	r.want("c", `kadet.ABORT_EXCEPTION_TYPE.__name__, random.random() == random.Random(1).random()`, "['CompileError', True]")
	target := r.target("a")
	if _, err := target.run(t.Context(), value.NewString(`open("/dev/stderr", "w").write("running")`)); err != nil {
		t.Fatal(err)
	}
	if printed := target.Close(); printed != "importing\nrunning" {
		t.Errorf("it printed %q", printed)
	}
}

func TestUnseededTargetsDrawDifferently(t *testing.T) {
	t.Parallel()
	if got := newRun(t, "import random"+evaluator).evalIn("random.random()", "a", "b", "c"); distinct(got) != 3 {
		t.Errorf("got %v", got)
	}
}

func TestAFileLeftOpenByAnImportIsNotShared(t *testing.T) {
	t.Parallel()
	r := newRun(t, "file = open('data')"+evaluator, "data", "text")
	r.want("a", "file.read()", "'text'")
	r.want("b", "file.read()", "'text'")
}

func TestAnImportRunsAgainIfWhatItReadHasChanged(t *testing.T) {
	t.Parallel()
	r := newRun(t, "with open('data') as file: text = file.read()"+evaluator, "data", "one")
	r.want("a", "text", "'one'")
	r.write("data", "three")
	r.want("b", "text", "'three'")
}

func TestEachTargetGetsTheFailureOfASharedImport(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{"1 / 0": "ZeroDivisionError", "import os; os._exit(3)": "exit status 3"} {
		r := newRun(t, source)
		for _, name := range []string{"a", "b"} {
			if _, err := r.target(name).run(t.Context(), noParams); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s in %s: got %v", source, name, err)
			}
		}
	}
}

func TestAForkedChildsEndIsReported(t *testing.T) {
	t.Parallel()
	r := newRun(t, pid+evaluator)
	for end, want := range map[string]string{
		"os._exit(7)":        "exit status 7",
		"os._exit(0)":        "it exited without an answer",
		"os.kill(pid(), 15)": "signal: terminated",
	} {
		_, err := r.target("a").run(t.Context(), value.NewString(`print("last words"), `+end))
		if d, ok := errors.AsType[*diag.Diagnostic](err); !ok || !strings.HasSuffix(d.Message, want) || d.Detail != "last words" {
			t.Errorf("%s: got %#v", end, err)
		}
	}
}

func TestCancellingKillsAForkedChildAlone(t *testing.T) {
	t.Parallel()
	r := newRun(t, pid+"imported_by = pid()"+evaluator)
	first := r.evalIn("imported_by", "a")
	ctx := cancelledBy(t, filepath.Join(r.Dir, "started"))
	if _, err := r.target("b").run(ctx, value.NewString(`os.system("touch started; sleep 600")`)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if later := r.evalIn("imported_by", "c"); !slices.Equal(first, later) {
		t.Errorf("the import ran in %s, and again in %s", first, later)
	}
}

func TestTargetsOutliveTheParent(t *testing.T) {
	t.Parallel()
	r := newRun(t, pid+evaluator)
	r.want("a", "1", "1")
	r.parent.process.discard()
	r.want("b", "os.getppid()", strconv.Itoa(os.Getpid()))
}

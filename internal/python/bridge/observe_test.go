//go:build unix

package bridge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

const observedComponent = `
import datetime, glob, hashlib, importlib.metadata, json, logging, os, pathlib, random, secrets, shutil
import socket, sqlite3, subprocess, sys, tempfile, threading, time, uuid, warnings
from kapitan.inputs.kadet import load_from_search_paths
Path = pathlib.Path
def main(code): exec(code)
`

func observedRun(t *testing.T) testRun {
	r := newRun(t, observedComponent, "data/a.txt", "a", "data/sub/b.txt", "b", "lib/helper/__init__.py", "", "c/part.py", "")
	if err := os.Symlink("data", filepath.Join(r.Dir, "current")); err != nil {
		t.Fatal(err)
	}
	return r
}

// readsOf returns what code reads, but of installed files only those of PyYAML.
func (r testRun) readsOf(code string) []string {
	r.t.Helper()
	target := r.target("a")
	defer target.Close()
	if _, err := target.run(r.t.Context(), value.NewString(code)); err != nil {
		r.t.Errorf("%s: %v", code, err)
	}
	return slices.DeleteFunc(target.reads, func(read string) bool {
		return strings.HasPrefix(read, "installed ") && !strings.Contains(read, "/yaml/")
	})
}

// alarms returns the reads that make a step always run.
func alarms(reads []string) (found []string) {
	for _, read := range reads {
		if kind, what, _ := strings.Cut(read, " "); kind == "unknown" || kind == "volatile" {
			found = append(found, what)
		}
	}
	return found
}

func TestReadsAreSeen(t *testing.T) {
	t.Parallel()
	r := observedRun(t)
	for code, want := range map[string]string{
		`pass`:                                           "content c/__init__.py",
		`open("data/a.txt").read()`:                      "content data/a.txt",
		`os.chdir("data"); open("a.txt")`:                "content data/a.txt",
		`os.open(b"data/a.txt", 0)`:                      "content data/a.txt",
		`Path("data/a.txt").read_text()`:                 "content data/a.txt",
		"try: open('no')\nexcept OSError: 1":             "content no",
		`os.path.exists("no")`:                           "existence no",
		`Path("no").is_file()`:                           "existence no",
		`os.access("no", os.X_OK)`:                       "existence no",
		`os.path.getsize("data/a.txt")`:                  "size data/a.txt",
		`Path("data/a.txt").stat()[6]`:                   "size data/a.txt",
		`[e.stat().st_size for e in os.scandir("data")]`: "size data/a.txt",
		`Path("current").resolve()`:                      "link current",
		`os.path.samefile("current", "data")`:            "link current",
		`os.listdir("data")`:                             "listing data",
		`list(os.walk("data"))`:                          "listing data/sub",
		`list(Path("data").rglob("*.txt"))`:              "listing data/sub",
		`glob.glob("data/**", recursive=True)`:           "listing data/sub",
		`glob.glob("data/*.txt")`:                        "matches data/*.txt",
		`os.getenv("REGION")`:                            "variable REGION",
		`"REGION" in os.environ`:                         "variable REGION",
		`os.path.expandvars("$REGION")`:                  "variable REGION",
		`dict(os.environ)`:                               "variable *",
		`from . import part`:                             "content c/part.py",
		`load_from_search_paths("lib/helper")`:           "content lib/helper/__init__.py",
		`sys.path.append("lib"); import helper`:          "content lib/helper/__init__.py",
		`sys.path.insert(0, "lib"); import this`:         "existence lib/this.py",
		`sys.path.insert(0, "no"); import this`:          "existence no",
		`open("staging/earlier", "a").write("x")`:        "content staging/earlier",
		`shutil.copy2("data/a.txt", "staging/copy")`:     "content data/a.txt",
		`shutil.copytree("data", "staging/tree")`:        "content data/sub/b.txt",
		`t = threading.Thread(target=os.listdir, args=["data"]); t.start(); t.join()`: "listing data",
	} {
		if reads := r.readsOf(code); !slices.Contains(reads, want) || len(alarms(reads)) > 0 {
			t.Errorf("%s: want %s, got %q", code, want, reads)
		}
	}
}

func TestAPackageIsSeenAsInstalled(t *testing.T) {
	t.Parallel()
	reads := observedRun(t).readsOf("import yaml")
	isYAML := func(read string) bool { return strings.HasSuffix(read, "/yaml/loader.py") }
	if i := slices.IndexFunc(reads, isYAML); i < 0 || !strings.HasPrefix(reads[i], "installed ") {
		t.Errorf("got %q", reads)
	}
}

// install gives the test's Python a folder of installed packages.
func install(t *testing.T, file, text string) {
	site := testRun{t, &Interpreter{Dir: filepath.Join(t.TempDir(), "site-packages")}}
	site.write(file, text)
	t.Setenv("PYTHONPATH", site.Dir)
}

func TestAnInstalledPackageIsObservedWhileItIsImported(t *testing.T) {
	install(t, "stamped.py", "import ctypes, time\nBUILT = time.time()\nlibc = ctypes.CDLL(None)")
	if got := alarms(observedRun(t).readsOf("import stamped")); !slices.Equal(got, []string{"the clock", "ctypes"}) {
		t.Errorf("got %q", got)
	}
}

func TestPathlibIsObservedIfItWasImportedFirst(t *testing.T) {
	install(t, "sitecustomize.py", "import pathlib")
	reads := observedRun(t).readsOf(`Path("no").exists(); list(Path("data").glob("*"))`)
	if !slices.Contains(reads, "existence no") || !slices.Contains(reads, "listing data") {
		t.Errorf("got %q", reads)
	}
}

func TestNothingIsSeenThatWasNotRead(t *testing.T) {
	t.Parallel()
	r := observedRun(t)
	for code, unwanted := range map[string]string{
		`from . import part`:           "listing c",
		`os.path.isfile("data/a.txt")`: "size data/a.txt",
		`glob.glob("data/*.txt")`:      "listing data",
		`sys.path.append("lib"); list(importlib.metadata.distributions())`: "listing lib",
		`import pydantic, box, typeguard`:                                  "variable *",
	} {
		if reads := r.readsOf(code); slices.Contains(reads, unwanted) {
			t.Errorf("%s: got %s", code, unwanted)
		}
	}
}

func TestWhatCannotBeRepeatedIsNamed(t *testing.T) {
	t.Parallel()
	r := observedRun(t)
	for want, codes := range map[string][]string{
		"the clock": {
			"time.time()", "time.monotonic_ns()", "time.strftime('%Y')", "time.gmtime()", "uuid.uuid1()",
			"datetime.datetime.now()", "datetime.datetime.now(tz=datetime.timezone.utc)", "datetime.datetime.today()", "datetime.date.today()",
		},
		"unseeded randomness": {
			"random.choice('ab')", "random.Random().random()", "random.seed(1); random.seed(); random.random()",
			"random.random(); random.seed(1)", "os.urandom(1)", "uuid.uuid4()", "secrets.token_hex()",
		},
		"a child process":              {"subprocess.run(['true'])", "os.system('true')", "os.popen('true').read()"},
		"the host or the user":         {"os.uname()", "os.getuid()", "import platform; platform.node()"},
		"a link in a temporary folder": {"with tempfile.TemporaryDirectory() as d: os.symlink(os.getcwd(), d + '/l')"},
		"a socket":                     {"socket.socket().close()"},
		"a database":                   {"sqlite3.connect('staging/db')"},
		"a device or a pipe":           {"open('/dev/urandom', 'rb').read(1)"},
		"the time of a file":           {"os.path.getmtime('data/a.txt')"},
		"a write outside its output":   {"open('log', 'a')", "os.mkdir('made')", "open('staging/../log', 'w')"},
	} {
		for _, code := range codes {
			if got := alarms(r.readsOf(code)); !slices.Contains(got, want) {
				t.Errorf("%s: want %s, got %q", code, want, got)
			}
		}
	}
}

func TestHarmlessThingsRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	r := observedRun(t)
	for _, code := range []string{
		`logging.basicConfig(format="%(asctime)s %(process)d"); logging.warning("x"); warnings.warn("x")`,
		`import asyncio, ctypes, email.utils, http.client, multiprocessing, platform, ssl, urllib.request, xml.etree.ElementTree, zoneinfo`,
		`import box, pydantic, typeguard, yaml; pydantic.create_model("M", at=(datetime.date, ...))(at="2024-01-02")`,
		`import platform, sysconfig; platform.system(); platform.machine(); sysconfig.get_platform(); Path("data").expanduser()`,
		`random.seed("a"); random.shuffle([1, 2]); random.Random(0).random(); uuid.uuid5(uuid.NAMESPACE_DNS, "a")`,
		`time.gmtime(0); time.sleep(0); datetime.datetime.strptime("2024", "%Y").strftime("%y"); datetime.date.fromtimestamp(0)`,
		"with tempfile.TemporaryDirectory() as d: os.mkdir(d + '/s'); Path(d, 's/x').write_text('x'); Path(d, 's/x').read_text()",
		"with tempfile.NamedTemporaryFile() as f: open(f.name).read(); tempfile.TemporaryFile().close()",
		`os.makedirs("staging/a/b"); os.makedirs("data", exist_ok=True); open("staging/a/b/x", "w"); os.chmod("staging/a/b/x", 0o755)`,
		`os.mkdir("staging/gone"); open("staging/gone/x", "w"); shutil.rmtree("staging/gone"); open(os.devnull, "w")`,
		"with tempfile.TemporaryDirectory() as d: os.chdir(d)\nos.path.exists('gone'); os.listdir(sys.prefix)",
		`from concurrent.futures import ThreadPoolExecutor; list(ThreadPoolExecutor(2).map(str, "ab", timeout=60))`,
	} {
		if got := alarms(r.readsOf(code)); len(got) > 0 {
			t.Errorf("%s: got %q", code, got)
		}
	}
}

func TestAFileThatChangesBehindPythonsBackIsNotVouchedFor(t *testing.T) {
	t.Parallel()
	reads := observedRun(t).readsOf(`open("data/a.txt").read()
with sys.modules["purser_bridge.observe.seen"].unwatched(): Path("data/a.txt").write_text("other")`)
	if !slices.Contains(reads, "unknown a file that changed while Python read it") {
		t.Errorf("got %q", reads)
	}
}

func TestWorkersThatTheCodeForksKeepOffTheChannel(t *testing.T) {
	t.Parallel()
	r := newRun(t, "import multiprocessing, os"+evaluator)
	r.want("a", `(pool := multiprocessing.get_context("fork").Pool(4)).map(os.system, ["true"] * 16) == [0] * 16, pool.terminate()`, "[True, None]")
}

func TestARefusedEffectDoesNotHappen(t *testing.T) {
	t.Parallel()
	r, refusal := observedRun(t), errors.New("refused")
	target := r.target("a")
	target.refusal = Abort{refusal}
	_, err := target.run(t.Context(), value.NewString("try: os.system('touch ran')\nfinally: os.mkdir('ran')"))
	if _, statErr := os.Stat(filepath.Join(r.Dir, "ran")); !errors.Is(err, refusal) || statErr == nil {
		t.Errorf("got %v, and the file: %v", err, statErr)
	}
}

func TestTheListOfTargetsIsReadOnlyByCodeThatGoesThroughIt(t *testing.T) {
	useKadet(t)
	r := newRun(t, `import copy, json, pydantic, kapitan.resources, kapitan.inputs.kadet
class Holder(pydantic.BaseModel):
    targets: dict
def main(code): exec(code)`)
	for _, all := range []string{"kapitan.resources.inventory()", "kapitan.inputs.kadet.inventory_global()"} {
		for _, use := range []string{
			"list(%s)", "len(%s)", "%s.keys()", "dict(%s)", "{**%s}", "{} | %s", "{} == %s", "str(%s)", "reversed(%s)",
			"%s.copy()", "copy.copy(%s)", "json.dumps(%s)", "Holder(targets=%s)",
		} {
			if code := fmt.Sprintf(use, all); !slices.Contains(r.readsOf(code), "target ") {
				t.Errorf("%s does not read the list", code)
			}
		}
	}
	if reads := r.readsOf("hasattr(kapitan.inputs.kadet.inventory_global(), 'a_b')"); !slices.Contains(reads, "target ") {
		t.Errorf("a name that stands for others reads %q", reads)
	}
}

package fetch

import (
	"crypto/rand"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/compile"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// An upstream is a git repository, with a branch named trunk.
type upstream struct {
	*testing.T
	dir string
}

func newUpstream(t *testing.T) upstream {
	proctest.Need(t, "git")
	config := filepath.Join(t.TempDir(), "config")
	writeFile(t, config, "[user]\nname = t\nemail = t@example.test\n[protocol \"file\"]\nallow = always\n")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	u := upstream{t, t.TempDir()}
	u.git("init", "-q", "-b", "trunk")
	return u
}

func (u upstream) git(args ...string) string {
	u.Helper()
	output, err := exec.Command("git", append([]string{"-C", u.dir}, args...)...).CombinedOutput()
	if err != nil {
		u.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (u upstream) commit(name, text string) (hash string) {
	writeFile(u.T, filepath.Join(u.dir, name), text)
	u.git("add", ".")
	u.git("commit", "-q", "-m", name)
	return u.git("rev-parse", "HEAD")
}

func TestGitRefs(t *testing.T) {
	u := newUpstream(t)
	hash := u.commit("v", "first")
	u.commit("v", "tagged")
	u.git("tag", "-a", "-m", "v1", "v1")
	u.git("checkout", "-q", "-b", "feature/x")
	u.commit("v", "branch")
	u.git("checkout", "-q", "trunk")
	u.commit("v", "latest")
	p := newProject(t)
	must(t, p.fetch(`
- {type: git, source: "%[1]s", output_path: commit, ref: "%[2]s"}
- {type: git, source: "%[1]s", output_path: tag, ref: v1}
- {type: git, source: "%[1]s", output_path: branch, ref: feature/x}
- {type: git, source: "%[1]s", output_path: default}`, u.dir, hash[:10]))
	p.want(contents{"commit/v": "first", "tag/v": "tagged", "branch/v": "branch", "default/v": "latest"})
}

func TestGitKeepsDotfilesAndModesWithoutDotGit(t *testing.T) {
	u := newUpstream(t)
	u.commit("run", "a")
	must(t, os.Chmod(filepath.Join(u.dir, "run"), 0o755))
	u.commit(".helmignore", "b")
	for _, mode := range []compile.Fetching{compile.FetchLocked, compile.FetchAfresh} {
		p := newProject(t)
		p.Fetch = mode
		must(t, p.fetch(`[{type: git, source: "%s", output_path: out}]`, u.dir))
		p.want(contents{"out/run*": "a", "out/.helmignore": "b"})
	}
}

func TestGitSubmodules(t *testing.T) {
	inner, outer := newUpstream(t), newUpstream(t)
	inner.commit("inner", "1")
	outer.git("submodule", "add", "-q", "../"+filepath.Base(inner.dir), "sub")
	outer.commit("lib/outer", "2")
	p := newProject(t)
	must(t, p.fetch(`
- {type: git, source: "%[1]s", output_path: with, subdir: sub, submodules: true}
- {type: git, source: "%[1]s", output_path: without, subdir: sub}`, outer.dir))
	p.want(contents{"with/inner": "1", "without/": ""})
}

func TestGitLinksAreFollowedInsideTheRepositoryAlone(t *testing.T) {
	u := newUpstream(t)
	secret := filepath.Join(t.TempDir(), "secret")
	writeFile(t, secret, "secret")
	u.commit("lib/a", "1")
	must(t, os.Symlink("../shared", filepath.Join(u.dir, "lib/link")))
	must(t, os.Symlink(secret, filepath.Join(u.dir, "leak")))
	u.commit("shared", "2")
	p := newProject(t)
	wantError(t, p.fetch(`[{type: git, source: "%s", output_path: all}]`, u.dir), `the link "leak" leads to`)
	must(t, p.fetch(`[{type: git, source: "%s", output_path: lib, subdir: lib/}]`, u.dir))
	p.want(contents{"lib/a": "1", "lib/link": "2"})
}

func TestGitFailures(t *testing.T) {
	u := newUpstream(t)
	p := newProject(t)
	wantError(t, p.fetch(`[{type: git, source: "%s", output_path: out}]`, u.dir), "no default branch")
	u.commit("library/a", "1")
	for fields, want := range map[string][]string{
		"ref: trunc":     {`no branch, tag or commit "trunc"`, `did you mean "trunk"?`},
		"ref: --all":     {`no branch, tag or commit "--all"`},
		"subdir: librar": {`subdir "librar" is not a folder in it`, `did you mean "library"?`},
		"subdir: ../":    {`subdir ".." leaves the download`},
	} {
		wantError(t, p.fetch(`[{type: git, source: "%s", output_path: out, %s}]`, u.dir, fields), want...)
	}
	wantError(t, p.fetch(`[{type: git, source: --bare, output_path: out}]`), "git clone failed", "--bare' does not exist")

	url := strings.Replace(serve(t, http.NotFound), "//", "//me:hunter2@", 1)
	if err := p.fetch(`[{type: git, source: "%s/r", output_path: out}]`, url); err == nil || strings.Contains(shown(err), "hunter2") {
		t.Errorf("got %s", shown(err))
	}
	t.Setenv("PATH", t.TempDir())
	wantError(t, p.fetch(`[{type: git, source: x, output_path: out}]`), "install git")
	p.want(contents{})
}

func TestGitLeavesTheRepositoryOfAHookAlone(t *testing.T) {
	u, mine := newUpstream(t), newUpstream(t)
	u.commit("theirs", "1")
	mine.commit("mine", "2")
	t.Setenv("GIT_DIR", filepath.Join(mine.dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(mine.dir, ".git/index"))
	p := newProject(t)
	must(t, p.fetch(`[{type: git, source: "%s", output_path: out}]`, u.dir))
	p.want(contents{"out/theirs": "1"})
	if index := mine.git("ls-files"); index != "mine" {
		t.Errorf("the user's index holds %q", index)
	}
}

func TestGitFollowsTheLock(t *testing.T) {
	const list = `[{type: git, source: "%s", ref: v1, output_path: out}]`
	u, p := newUpstream(t), newProject(t)
	p.CacheDir = ""
	first := u.commit("old", "1")
	u.git("tag", "v1")
	must(t, p.fetch(list, u.dir))
	u.git("rm", "-q", "old")
	u.commit("new", "2")
	u.git("tag", "-f", "v1")
	p.remove("out")
	must(t, p.fetch(list, u.dir))
	p.want(contents{"out/old": "1"})
	if !strings.Contains(p.lock(), first) {
		t.Errorf("the lock lacks the commit:\n%s", p.lock())
	}
	p.Fetch = compile.FetchAfresh
	must(t, p.fetch(list, u.dir))
	p.want(contents{"out/new": "2"})
}

func TestGitFindsRefsOnNoBranch(t *testing.T) {
	u, p := newUpstream(t), newProject(t)
	u.commit("v", "trunk")
	u.git("checkout", "-q", "--detach")
	hash := u.commit("v", "proposed")
	u.git("update-ref", "refs/pull/1/head", hash)
	u.git("checkout", "-q", "trunk")
	must(t, p.fetch(`
- {type: git, source: "%[1]s", output_path: pull, ref: refs/pull/1/head}
- {type: git, source: "%[1]s", output_path: commit, ref: "%[2]s"}
- {type: git, source: "%[1]s", output_path: full, ref: refs/heads/trunk}
- {type: git, source: "%[1]s", output_path: remote, ref: origin/trunk}`, u.dir, hash))
	p.want(contents{"pull/v": "proposed", "commit/v": "proposed", "full/v": "trunk", "remote/v": "trunk"})
}

func TestGitNamesWhatItCannotInstall(t *testing.T) {
	u, p := newUpstream(t), newProject(t)
	must(t, os.Symlink("absent", filepath.Join(u.dir, "broken")))
	const pointer = "version https://git-lfs.github.com/spec/v1\n"
	u.commit("large", pointer)
	must(t, p.fetch(`[{type: git, source: "%s", output_path: out}]`, u.dir))
	p.want(contents{"out/large": pointer})
	p.wantWarning("is a link to a file that does not exist")
	p.wantWarning("Git LFS pointers")
}

// A counter counts the bytes of answers.
type counter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counter) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func TestGitOverHTTPGetsLittleAndShowsNoPassword(t *testing.T) {
	u, p := newUpstream(t), newProject(t)
	noise := func() string {
		data := make([]byte, 100_000)
		_, _ = rand.Read(data)
		return string(data)
	}
	u.commit("lib/a", noise())
	u.commit("other/large", noise())
	u.commit("lib/a", "small")
	u.git("config", "uploadpack.allowFilter", "true")
	backend := &cgi.Handler{Path: proctest.Need(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + u.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	var sent, requests atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		needsPassword(backend)(counter{w, &sent}, r)
	})
	arguments := recordArguments(t, "git")
	const list = `[{type: git, source: "%s/.git", subdir: lib, output_path: out}]`
	must(t, p.fetch(list, withLogin(url)))
	p.want(contents{"out/a": "small"})
	if sent.Load() > 50_000 {
		t.Errorf("%d bytes were sent", sent.Load())
	}
	wantNoPassword(t, arguments(), p.lock())
	if !proc.Attended() {
		wantError(t, newProject(t).fetch(list, url), "terminal prompts disabled")
	}
}

func TestGitGetsNoTokenInAQuery(t *testing.T) {
	err := newProject(t).fetch(`[{type: git, source: "http://127.0.0.1:9/x.git?private_token=hunter2", output_path: out}]`)
	wantError(t, err, "token in its URL's query")
	wantNoPassword(t, shown(err))
}

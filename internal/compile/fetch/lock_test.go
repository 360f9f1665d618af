package fetch

import (
	"crypto/sha256"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const archiveItem = `[{type: http, source: "%s/%s", unpack: true, output_path: %s}]`

// releases serves the versions v1 and v2 of an archive, in which a file and a folder trade places.
func releases(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	versions := map[string][]byte{
		"v1": tarOf(t, "same=0", "kept=1", "dropped/deep=1", "x=1", "y/z=1"),
		"v2": tarOf(t, "same=0", "kept=2", "x/z=2", "y=2"),
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = w.Write(versions[strings.TrimPrefix(r.URL.Path, "/")+r.URL.Query().Get("v")])
	}), requests
}

func secondRelease(dir string) contents {
	return contents{dir + "/same": "0", dir + "/kept": "2", dir + "/x/z": "2", dir + "/y": "2"}
}

func TestNewPinReplacesItsFilesAlone(t *testing.T) {
	url, _ := releases(t)
	for _, versions := range [][2]string{{"v1", "v2"}, {"?v=v1&token=hunter2", "?v=v2&token=hunter2"}} {
		p := newProject(t)
		must(t, p.fetch(archiveItem, url, versions[0], "out"))
		p.wantWarning("")
		p.write("out/mine", "mine")
		p.write("out/kept", "edited")
		must(t, p.fetch(archiveItem, url, strings.Replace(versions[0], "hunter2", "renewed", 1), "out"))
		p.wantWarning("out/kept")
		p.remove("purser.lock")
		must(t, p.fetch(archiveItem, url, versions[0], "out"))
		p.wantWarning("out/kept")
		wantError(t, p.compile(archiveItem, url, versions[1], "out"), "from another source", "--fetch")
		must(t, p.fetch(archiveItem, url, versions[1], "out"))
		p.wantWarning("replaces files that were edited\nkept\n")
		want := secondRelease("out")
		want["out/mine"] = "mine"
		p.want(want)
		wantNoPassword(t, p.lock())
	}
}

func TestUpgradeReplacesAnAddedFileOnlyByForce(t *testing.T) {
	versions := map[string][]byte{"v1.tar": tarOf(t, "a=1"), "v2.tar": tarOf(t, "a=2", "values=theirs")}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(versions[r.URL.Query().Get("key")]) })
	p := newProject(t)
	must(t, p.fetch(archiveItem, url, "?key=v1.tar", "out"))
	p.write("out/values", "mine")
	wantError(t, p.fetch(archiveItem, url, "?key=v2.tar", "out"), "out has other files", "out/values", "--force-fetch")
	p.want(contents{"out/a": "1", "out/values": "mine"})
	must(t, p.fetch(strings.Replace(archiveItem, "unpack", "force_fetch: true, unpack", 1), url, "?key=v2.tar", "out"))
	p.wantWarning("replaces files that were added\nout/values")
	p.want(contents{"out/a": "2", "out/values": "theirs"})
}

func TestFirstFetchKeepsNoFileThatItsDigestContradicts(t *testing.T) {
	const list = `[{type: http, source: "%s", sha256: %x, output_path: lib}]`
	url, p := serveBytes(t, []byte("new")), newProject(t)
	p.write("lib", "old")
	wantError(t, p.fetch(list, url, sha256.Sum256([]byte("new"))), "lib has other files")
	p.want(contents{"lib": "old"})
	p.write("lib", "new")
	must(t, p.fetch(list, url, sha256.Sum256([]byte("new"))))
}

func TestDependencyThatMovesTakesItsFilesAlong(t *testing.T) {
	url, _ := releases(t)
	p := newProject(t)
	must(t, p.fetch(archiveItem, url, "v2", "old"))
	must(t, p.fetch(archiveItem, url, "v2", "new"))
	p.want(secondRelease("new"))

	must(t, p.fetch(`[]`))
	p.wantWarning("leaves the lock")
	p.want(secondRelease("new"))
	if strings.Contains(p.lock(), "new") {
		t.Errorf("the lock still has it:\n%s", p.lock())
	}
}

func TestDownloadChangesBetweenFileAndFolder(t *testing.T) {
	const list = `[{type: http, source: "%s", unpack: %t, output_path: out}]`
	archive := tarOf(t, "a/b=1")
	url, p := serveBytes(t, archive), newProject(t)
	for range 2 {
		must(t, p.fetch(list, url, false))
		p.want(contents{"out": string(archive)})
		must(t, p.fetch(list, url, true))
		p.want(contents{"out/a/b": "1"})
	}
}

func TestPulledLockReplacesFilesThatGitIgnores(t *testing.T) {
	url, _ := releases(t)
	mine, theirs := newProject(t), newProject(t)
	must(t, mine.fetch(archiveItem, url, "v1", "out"))
	must(t, theirs.fetch(archiveItem, url, "v2", "out"))
	mine.write("purser.lock", theirs.lock())
	wantError(t, mine.compile(archiveItem, url, "v2", "out"), "out holds an older version", "--fetch")
	must(t, mine.fetch(archiveItem, url, "v2", "out"))
	mine.wantWarning("")
	mine.want(secondRelease("out"))
	if mine.lock() != theirs.lock() {
		t.Errorf("the lock changed:\n%s", mine.lock())
	}
}

func TestFilesOfUnknownOriginMustBeTrackedToDiffer(t *testing.T) {
	url, _ := releases(t)
	p, repository := newProject(t), newUpstream(t)
	p.Dir, p.OutputPath = repository.dir, repository.dir
	must(t, p.fetch(archiveItem, url, "v2", "out"))
	p.write("out/kept", "1")
	must(t, p.compile(archiveItem, url, "v2", "out"))
	p.wantWarning("out/kept")
	p.CacheDir = t.TempDir()
	wantError(t, p.fetch(archiveItem, url, "v2", "out"), "may be of another version", "out/kept")
	wantError(t, p.compile(archiveItem, url, "v2", "out"), "may be of another version", "--fetch")
	repository.git("add", "out")
	p.remove("out/same")
	must(t, p.compile(archiveItem, url, "v2", "out"))
	p.wantWarning("out lacks files")
}

func TestCacheForgetsCheckoutsThatAreGone(t *testing.T) {
	url, _ := releases(t)
	gone, p := newProject(t), newProject(t)
	p.CacheDir = gone.CacheDir
	must(t, gone.fetch(archiveItem, url, "v1", "out"))
	gone.remove(".")
	must(t, p.fetch(archiveItem, url, "v1", "out"))
	if entries, err := os.ReadDir(filepath.Join(p.CacheDir, "installed")); len(entries) != 2 {
		t.Errorf("got %v (%v), want one lock and its checkout's name", entries, err)
	}
}

func TestPartialFetchKeepsWhatOtherTargetsHave(t *testing.T) {
	const list = `[{type: http, source: "%s", unpack: true, output_path: lib}]`
	a, b, next := serveBytes(t, tarOf(t, "a=1", "both=1")), serveBytes(t, tarOf(t, "b=1", "both=1")), serveBytes(t, tarOf(t, "c=1"))
	p := newProject(t)
	must(t, p.fetch(list, a))
	p.unselected = strings.Replace(list, "%s", a, 1)
	must(t, p.compile(list, b))
	p.wantWarning("is not in purser.lock")
	must(t, p.fetch(list, b))
	must(t, p.fetch(list, next))
	p.want(contents{"lib/a": "1", "lib/both": "1", "lib/c": "1"})
	if lock := p.lock(); !strings.Contains(lock, a+"\n") || strings.Contains(lock, b+"\n") {
		t.Errorf("the lock is:\n%s", lock)
	}
	wantError(t, p.compile(`[{type: http, source: "%s", output_path: absent}]`, b), "has not been fetched", "--fetch")
}

func TestLockedFetchNeedsNoNetwork(t *testing.T) {
	const list = `[{type: http, source: "%[1]s/v2", unpack: true, output_path: out}, {type: http, source: "%[1]s/none", output_path: file}]`
	url, requests := releases(t)
	first, second := newProject(t), newProject(t)
	must(t, first.fetch(list, url))
	second.CacheDir = first.CacheDir
	second.write("purser.lock", first.lock())
	must(t, second.fetch(list, url))
	want := secondRelease("out")
	want["file"] = ""
	second.want(want)
	second.CacheDir = ""
	must(t, second.fetch(list, url))
	if requests.Load() != 2 {
		t.Errorf("%d requests, want one for each source", requests.Load())
	}
}

func TestContentMustBeAsLockedOrAsPinned(t *testing.T) {
	var requests atomic.Int32
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte{'0' + byte(min(requests.Add(1), 2))})
	})
	const list = `[{type: http, source: "%s", output_path: f, sha256: "%s"}]`
	const digestOfTwo = "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35"
	p := newProject(t)
	p.NoCache = true
	must(t, p.fetch(list, url, ""))
	p.remove("f")
	wantError(t, p.fetch(list, url, ""), "differs from what purser.lock records", "--force-fetch")
	wantError(t, p.fetch(list, url, strings.Repeat("a", 64)), "its SHA-256 is "+digestOfTwo)
	p.want(contents{})
	must(t, p.fetch(list, url, strings.ToUpper(digestOfTwo)))
	p.want(contents{"f": "2"})
}

func TestOutputPathStaysInsideTheProject(t *testing.T) {
	url, p, outside := serveBytes(t, []byte("theirs")), newProject(t), newProject(t)
	must(t, os.Symlink(outside.Dir, filepath.Join(p.Dir, "link")))
	for _, path := range []string{"../" + filepath.Base(outside.Dir) + "/f", outside.Dir + "/f", "link/f", ".git/hooks/f"} {
		wantError(t, p.fetch(`[{type: http, source: "%s", output_path: "%s"}]`, url, path), "its output_path")
	}
	must(t, p.fetch(`[{type: http, source: "%s", output_path: "%s/f"}]`, url, p.Dir))
	p.want(contents{"link": "a link", "f": "theirs"})
	outside.want(contents{})
}

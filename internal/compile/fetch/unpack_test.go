package fetch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/compile"
)

const unpackOne = `[{type: http, source: "%s/download", output_path: out, unpack: true}]`

var formats = map[string]func(testing.TB, ...string) []byte{"tar": tarOf, "tgz": tgzOf, "zip": zipOf}

// The server calls every archive text/html, and its URL has no suffix.
func TestUnpackGoesByTheBytesAndKeepsDotfilesAndModes(t *testing.T) {
	for name, pack := range formats {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			archive := pack(t, "./", "top/.env=a", "top/bin/run*=b", "top/empty/", "top/.git/config=c", "top/link->bin/run", "top/all->bin")
			must(t, p.fetch(unpackOne, serveBytes(t, archive)))
			p.want(contents{"out/top/.env": "a", "out/top/bin/run*": "b", "out/top/empty/": "", "out/top/link*": "b", "out/top/all/run*": "b"})
		})
	}
}

func TestUnpackHardLinksAndRepeatedNames(t *testing.T) {
	p := newProject(t)
	must(t, p.fetch(unpackOne, serveBytes(t, tarOf(t, "a=1", "b=>./a", "c->a", "c=2"))))
	p.want(contents{"out/a": "1", "out/b": "1", "out/c": "2"})
}

func TestUnpackRefusesWhatIsNotAWholeArchive(t *testing.T) {
	whole := tgzOf(t, "a="+strings.Repeat("text ", 1000), "b=2")
	wrongSum := append([]byte{}, whole...)
	wrongSum[len(wrongSum)-5]++
	for name, test := range map[string]struct {
		body []byte
		want string
	}{
		"page":         {[]byte("<html>sign in</html>"), "not a tar or zip archive"},
		"nothing":      {nil, "not a tar"},
		"gzipped text": {gzipped(t, []byte("text")), "not a tar"},
		"cut short":    {whole[:len(whole)-12], "unexpected EOF"},
		"wrong sum":    {wrongSum, "the archive is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			wantError(t, p.fetch(unpackOne, serveBytes(t, test.body)), test.want)
			p.want(contents{})
		})
	}
}

func TestUnpackStaysInsideOutputPath(t *testing.T) {
	outside := t.TempDir()
	for _, test := range []struct {
		members []string
		want    string
	}{
		{[]string{"good=1", "../x=1"}, `the path "../x" leaves output_path`},
		{[]string{"a/../../x=1"}, "leaves output_path"},
		{[]string{outside + "/x=1"}, "leaves output_path"},
		{[]string{"link->" + outside, "link/x=1"}, `the link "link" leads to`},
		{[]string{"a/link->../.."}, "leaves output_path"},
		{[]string{"z/up->..", "z/up/link->.."}, "not a place in the download"},
		{[]string{"a/up->..", "a/up/link->..", "link/x=1"}, `cannot unpack "link/x"`},
		{[]string{"a/up->.."}, "a/up links to a folder that contains it"},
	} {
		for name, pack := range formats {
			t.Run(name, func(t *testing.T) {
				p := newProject(t)
				wantError(t, p.fetch(unpackOne, serveBytes(t, pack(t, test.members...))), test.want)
				p.want(contents{})
			})
		}
	}
	wantError(t, newProject(t).fetch(unpackOne, serveBytes(t, tarOf(t, "hard=>../download"))), "leaves output_path")
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("written outside: %v", written)
	}
}

func TestLinksInOutputPathAreNotWrittenThrough(t *testing.T) {
	p := newProject(t)
	p.Fetch = compile.FetchAfresh
	p.write("mine/file", "mine")
	p.write("out/other", "")
	must(t, os.Symlink("../mine", filepath.Join(p.Dir, "out/dir")))
	must(t, os.Symlink("../mine/file", filepath.Join(p.Dir, "out/file")))
	wantError(t, p.fetch(unpackOne, serveBytes(t, tarOf(t, "dir/file=theirs"))), "cannot write to out: dir")
	must(t, p.fetch(unpackOne, serveBytes(t, tarOf(t, "file=theirs"))))
	p.want(contents{"mine/file": "mine", "out/other": "", "out/dir": "a link", "out/file": "theirs"})
}

func TestUnpackLimits(t *testing.T) {
	half := strings.Repeat("0", 1<<19)
	for name, pack := range formats {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.limits.unpackedBytes, p.limits.files = 1<<20, 3
			wantError(t, p.fetch(unpackOne, serveBytes(t, pack(t, "a="+half, "b="+half, "c=1"))), "over the limit of 1 MiB")
			wantError(t, p.fetch(unpackOne, serveBytes(t, pack(t, "a="+half, "b->a", "c->a"))), "over the limit of 1 MiB")
			wantError(t, p.fetch(unpackOne, serveBytes(t, pack(t, "a=", "b=", "c=", "d="))), "over the limit of 3 files")
			p.want(contents{})
			must(t, p.fetch(unpackOne, serveBytes(t, pack(t, "a="+half, "b="+half, "c="))))
		})
	}
}

func FuzzUnpack(f *testing.F) {
	for _, pack := range formats {
		f.Add(pack(f, "a/b=1", "a/up->..", "a/up/c->a/b", "d/"))
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		temp := t.TempDir()
		download, dir := filepath.Join(temp, "download"), filepath.Join(temp, "dir")
		writeFile(t, download, string(archive))
		must(t, os.Mkdir(dir, 0o700))
		u, err := newUnpacker(dir, limits{unpackedBytes: 1 << 20, files: 100})
		must(t, err)
		defer u.root.Close()
		if u.tar(t.Context(), download) != nil {
			_ = u.zip(t.Context(), download) // an error is a fine answer
		}
		if entries, _ := os.ReadDir(temp); len(entries) != 2 {
			t.Errorf("written outside: %v", entries)
		}
	})
}

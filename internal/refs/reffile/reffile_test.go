package reffile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
)

func TestAnyTextSurvivesAFileAndAPayload(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"0", "8", "e4", "null", "~", "yes", "2024-13-45", "2024-01-01", "=", "<<", " ", "\n", "\r", "\t", "'", `"`, `\`, ": ", "#", "- ", "é", "\u2028", "\u0085", "\ufeff", "\x00", "😀", strings.Repeat("word ", 20)}
	for range 3000 {
		want := File{Type: "plain", Base64: random.IntN(2) == 0}
		for range random.IntN(5) {
			want.Data += pieces[random.IntN(len(pieces))]
		}
		data, _ := want.Bytes()
		if got, err := Parse("ref", data); err != nil || got != want {
			t.Fatalf("%q was written as %q and read as %+v, %v", want.Data, data, got, err)
		}
		payload, _ := want.Payload("a.b")
		if got, subvariable, err := ParsePayload(payload); err != nil || got != want || subvariable != "a.b" {
			t.Fatalf("%q comes out of a payload as %+v, %v", want.Data, got, err)
		}
	}
}

func TestDataIsTheScalarsText(t *testing.T) {
	for _, text := range []string{"5", "0819", "1.10", "true", "null", "2024-01-01T01:02:03Z", ""} {
		if got, err := Parse("ref", []byte("data: "+text+"\nkey: k\n")); err != nil || got.Data != text {
			t.Errorf("data: %s gives %q, %v", text, got.Data, err)
		}
	}
}

func TestFilesAreSortedThroughoutAndPayloadsOnlyAtTheTop(t *testing.T) {
	file, err := Parse("ref", []byte("type: t\nvault_params: {skip: true, addr: null}\nlist: [a]\ndata: é\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := file.Bytes(); string(got) != "data: \"\\xE9\"\nencoding: original\nlist:\n- a\ntype: t\nvault_params:\n  addr: null\n  skip: true\n" {
		t.Errorf("file:\n%s", got)
	}
	payload, _ := file.Payload("x")
	const want = `{"data": "\u00e9", "encoding": "original", "list": ["a"], "type": "t", "vault_params": {"skip": true, "addr": null}, "embedded_subvar_path": "x"}`
	if got, _ := base64.StdEncoding.DecodeString(payload); string(got) != want {
		t.Errorf("payload: %s", got)
	}
}

func TestADamagedFileIsNotQuoted(t *testing.T) {
	for _, text := range []string{"HUNTER2", "data: *HUNTER2", "data: !HUNTER2 x", "data: 'HUNTER2", "data: [HUNTER2]", "HUNTER2: x", "data: x\nkey: !!int HUNTER2", "data: HUNTER2\n\tx: y", ""} {
		_, err := Parse("refs/a", []byte(text))
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || !d.Private || d.Pos.File != "refs/a" || strings.Contains(d.Message+d.Detail+d.Hint, "HUNTER2") {
			t.Errorf("%q gives %#v", text, err)
		}
	}
}

func write(t *testing.T, f Folder, path, text string) error {
	t.Helper()
	return f.Update(t.Context(), path, Shared, func() ([]byte, error) { return []byte(text), nil })
}

func TestPathsStayInside(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, err := range []error{
		os.MkdirAll(at("real/sub"), 0o777), os.Mkdir(at("outside"), 0o777), os.Symlink("real", at("refs")),
		os.Symlink("../outside", at("real/out")), os.Symlink(at("outside/new"), at("real/dangling")),
		os.Symlink(at("real/sub"), at("real/absolute")), os.Symlink("sub/target", at("real/alias")), os.Symlink("loop", at("real/loop")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := NewFolder(dir, "refs")
	for _, path := range []string{"../outside/x", "a/../../outside/x", at("outside/x"), "out/x", "out/deep/x", "dangling", "loop", "", ".", "sub/", "sub"} {
		if err := write(t, folder, path, "x"); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("writing %q gives %v", path, err)
		}
	}
	if entries, _ := os.ReadDir(at("outside")); len(entries) > 0 {
		t.Errorf("written outside: %v", entries)
	}
	for path, file := range map[string]string{"absolute/x": "real/sub/x", "alias": "real/sub/target", "none/../y": "real/y"} {
		err := write(t, folder, path, path)
		if got, _ := os.ReadFile(at(file)); err != nil || string(got) != path {
			t.Errorf("writing %q gives %v, and %s holds %q", path, err, file, got)
		}
	}
}

func TestUpdateKeepsTheOldFileAndItsMode(t *testing.T) {
	folder := NewFolder(t.TempDir(), "refs")
	name := folder.Abs("a/b")
	if err := errors.Join(write(t, folder, "a/b", "old"), os.Chmod(name, 0o640), os.WriteFile(folder.Abs("a/"+temporaryName), []byte("killed"), 0o600)); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("no key")
	err := folder.Update(t.Context(), "a/b", Shared, func() ([]byte, error) { return []byte("half"), failure })
	if got, _ := os.ReadFile(name); !errors.Is(err, failure) || string(got) != "old" {
		t.Errorf("got %v and %q", err, got)
	}
	if paths, _ := folder.Paths("."); !slices.Equal(paths, []string{"a/b"}) {
		t.Errorf("paths: %v", paths)
	}
	if err := write(t, folder, "a/b", "new"); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(folder.Abs("a")); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
	if info, _ := os.Stat(name); runtime.GOOS != "windows" && info.Mode().Perm() != 0o640 {
		t.Errorf("mode %v", info.Mode())
	}
	err = folder.Write(t.Context(), "a/b", Private, []byte("secret"))
	if info, _ := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
}

func TestHintPrefersTheSameFolderAndSurvivesLargeOnes(t *testing.T) {
	paths := []string{"prod/db/password", "prod/api/token"}
	for i := range 2 * maxCandidates {
		paths = append(paths, fmt.Sprintf("prod%d/db/pasword", i))
	}
	for missing, want := range map[string]string{"prod/db/pasword": "prod/db/password", "prod/apl/token": "prod/api/token"} {
		if got := Hint(missing, paths); !strings.Contains(got, `"`+want+`"`) {
			t.Errorf("%s: %s", missing, got)
		}
	}
}

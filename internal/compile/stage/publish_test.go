package stage_test

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/compile/stage"
)

// A tree has the content of each file by name, and isFolder for each folder.
type tree map[string]string

const isFolder = "folder"

// randomTree draws on few names, so that a file of one tree is often a folder of the next.
func randomTree(rng *rand.Rand, top string) tree {
	t := tree{top: isFolder}
	for _, name := range []string{"a", "a-b", "b"} {
		switch name = top + "/" + name; rng.IntN(4) {
		case 0:
			t[name] = "one"
		case 1:
			t[name] = "two"
		case 2:
			if strings.Count(name, "/") < 3 {
				maps.Copy(t, randomTree(rng, name))
			}
		}
	}
	return t
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readTree(t *testing.T, dir string) tree {
	found := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		data := []byte(isFolder)
		if !entry.IsDir() {
			data, err = os.ReadFile(filepath.Join(dir, name))
		}
		found[name] = string(data)
		return err
	}))
	return found
}

// publish stages the files, and publishes them. spoil may tamper with the staging folder in between.
func publish(t *testing.T, p stage.Publication, files tree, spoil func(map[string]stage.File)) error {
	area, err := stage.NewArea()
	must(t, err)
	defer area.Close()
	folder, err := area.NewFolder()
	must(t, err)
	defer folder.Close()
	for name, text := range files {
		if name = path.Join(stage.Compiled, name); text == isFolder {
			must(t, folder.Mkdir(name))
		} else {
			must(t, folder.Write(name, []byte(text), stage.Mode{}))
		}
	}
	staged, err := folder.Collect(stage.Secrecy{})
	must(t, err)
	p.Files = map[string]stage.File{}
	for _, file := range staged {
		p.Files[file.Name] = file
	}
	spoil(p.Files)
	_, err = area.Publish(t.Context(), p)
	return err
}

func TestPublishingReachesTheNewTreeOrKeepsTheOld(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	t.Setenv("TMPDIR", t.TempDir())
	want, failures := tree{}, 0
	for round := range 200 {
		target := []string{"web", "web-2"}[rng.IntN(2)]
		p, files := stage.Publication{Dir: dir, Folders: []string{target}, Targets: []string{target}}, randomTree(rng, target)
		if rng.IntN(4) == 0 {
			p.Folders = []string{""}
		}
		err := publish(t, p, files, func(staged map[string]stage.File) {
			if names := slices.Sorted(maps.Keys(files)); rng.IntN(3) == 0 {
				must(t, os.RemoveAll(staged[names[rng.IntN(len(names))]].Path()))
			}
		})
		if err == nil {
			maps.DeleteFunc(want, func(name, _ string) bool { return stage.Within(name, p.Folders[0]) })
			maps.Copy(want, files)
		} else {
			failures++
		}
		if got := readTree(t, dir); !maps.Equal(got, want) {
			t.Fatalf("round %d, error %v:\ngot  %v\nwant %v", round, err, got, want)
		}
	}
	if failures < 20 || failures > 80 {
		t.Errorf("%d of the publications failed, and a third were spoiled", failures)
	}
}

func TestNewFolderGetsOnlyTheFilesThatAreWanted(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", t.TempDir())
	area, err := stage.NewArea()
	must(t, err)
	defer area.Close()
	p := stage.Publication{Dir: dir, Folders: []string{""}, Files: map[string]stage.File{}}
	for _, files := range []tree{
		{"shared/a": "first", "shared/b": "first"},
		{"shared/b": "second", "shared/c": "second", "partial/kept": "second", "partial/dropped": "second", "whole/sub/d": "second"},
	} {
		folder, err := area.NewFolder()
		must(t, err)
		for name, text := range files {
			must(t, folder.Write(path.Join(stage.Compiled, name), []byte(text), stage.Mode{}))
		}
		staged, err := folder.Collect(stage.Secrecy{})
		must(t, err)
		must(t, folder.Close())
		for _, file := range staged {
			p.Files[file.Name] = file
		}
	}
	delete(p.Files, "partial/dropped")
	_, err = area.Publish(t.Context(), p)
	must(t, err)
	want := tree{
		"shared": isFolder, "shared/a": "first", "shared/b": "second", "shared/c": "second",
		"partial": isFolder, "partial/kept": "second", "whole": isFolder, "whole/sub": isFolder, "whole/sub/d": "second",
	}
	if got := readTree(t, dir); !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

package files

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

// The folder's name is itself a pattern, which must not act as one.
func project(t *testing.T) *Tree {
	dir := filepath.Join(t.TempDir(), "p[1]*")
	if err := os.CopyFS(dir, fstest.MapFS{"c/a.x": {}, "c/.b.x": {}, "c/d/e.x": {}, "scratch/s": {}}); err != nil {
		t.Fatal(err)
	}
	return NewTree(dir)
}

func TestGlob(t *testing.T) {
	tree := project(t)
	for pattern, want := range map[string][]string{
		"c/*": {"c/a.x", "c/d"}, "c/*/": {"c/d"}, "c/.*": {"c/.b.x"}, "c/**/*.x": {"c/d/e.x"}, "c/a.x": {"c/a.x"}, "c/z": nil, "c/a.x/*": nil,
	} {
		var got []string
		matches, _ := tree.NewReader("").Glob(tree.Dir(), pattern)
		for _, match := range matches {
			got = append(got, tree.Display(match))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
}

func TestScratchIsNotCachedAndIsRecordedApart(t *testing.T) {
	tree := project(t)
	reader := tree.NewReader(tree.Abs("scratch"))
	for _, text := range []string{"one", "two"} {
		if err := os.WriteFile(tree.Abs("scratch/s"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if data, err := reader.ReadFile("scratch/s"); string(data) != text {
			t.Errorf("read %q, %v", data, err)
		}
	}
	if matches, _ := reader.Glob(tree.Abs("scratch"), "*"); len(matches) != 1 || len(reader.Reads()) != 0 || len(reader.ScratchReads()) != 2 {
		t.Errorf("matched %v and recorded %v", matches, reader.Reads())
	}
}

func TestFileThatChangedBetweenReadsMatchesNoState(t *testing.T) {
	tree := project(t)
	reader, read := tree.NewReader(""), Read{OpContent, tree.Abs("new")}
	missing := tree.Current(read)
	if _, err := reader.ReadFile("new"); err == nil {
		t.Fatal("it exists")
	}
	if err := os.WriteFile(read.Path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	tree.Forget()
	if _, err := reader.ReadFile("new"); err != nil {
		t.Fatal(err)
	}
	if recorded := reader.Reads()[read]; recorded == missing || recorded == tree.Current(read) || missing == tree.Current(read) {
		t.Error("two of missing, empty and changed have one digest")
	}
}

func TestDependSurvivesALinkThatLeadsBack(t *testing.T) {
	tree := project(t)
	if err := os.Symlink("..", tree.Abs("c/d/up")); err != nil {
		t.Fatal(err)
	}
	reader := tree.NewReader("")
	reader.Depend("c")
	if _, ok := reader.Reads()[Read{OpContent, tree.Abs("c/d/e.x")}]; !ok || len(reader.Reads()) > 10 {
		t.Errorf("recorded %v", reader.Reads())
	}
}

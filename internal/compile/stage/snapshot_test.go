package stage_test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/compile/stage"
)

func TestEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	dir, index := t.TempDir(), filepath.Join(t.TempDir(), "index")
	path, longAgo := filepath.Join(dir, "a"), time.Unix(1e9, 0)
	write := func(text string) {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		must(t, os.Chtimes(path, longAgo, longAgo))
	}
	holdsOne := func() bool {
		snapshot := stage.Look(dir, []string{""}, index)
		defer snapshot.Save()
		_, same := snapshot.Keep(stage.File{Name: "a", Mode: 0o600, Size: 3, Digest: sha256.Sum256([]byte("one"))})
		return same
	}
	for _, age := range []time.Duration{0, 60 * time.Millisecond} {
		write("one")
		time.Sleep(age)
		if first, again := holdsOne(), holdsOne(); !first || !again {
			t.Errorf("after %s, the file is not found", age)
		}
		if write("two"); holdsOne() {
			t.Errorf("after %s, the edit is missed", age)
		}
	}
}

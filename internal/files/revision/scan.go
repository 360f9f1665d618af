package revision

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/purser-dev/purser/internal/files"
)

// A scan is what git knows of the files in one folder of a work tree.
type scan struct {
	*repository
	top      string
	staged   map[string]*index.Entry // nil for a folder
	stagedAt time.Time
	patterns []gitignore.Pattern
}

func newScan(repo *repository, top string) scan {
	s := scan{repository: repo, top: top, staged: map[string]*index.Entry{}}
	s.patterns, _ = gitignore.LoadGlobalPatterns(osfs.New(string(filepath.Separator))) // without them more files count as new
	s.patterns = append(s.patterns, patternsIn(filepath.Join(repo.common, "info", "exclude"), nil)...)
	staged, err := repo.Index()
	if err != nil || repo.trees != nil { // a split or sparse one; every file is read instead
		return s
	}
	s.stagedAt = staged.ModTime
	for _, e := range staged.Entries {
		s.staged[e.Name] = e
		for dir := path.Dir(e.Name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			s.staged[dir] = nil
		}
	}
	return s
}

func patternsIn(file string, folder []string) (patterns []gitignore.Pattern) {
	text, _ := os.ReadFile(file) // git passes over one that it cannot read
	for line := range strings.Lines(string(files.Text(text))) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, folder))
		}
	}
	return patterns
}

// nameOf returns git's name for a path of the work tree.
func (s scan) nameOf(path string) string {
	name, _ := files.Below(s.top, path)
	return filepath.ToSlash(name)
}

func (s scan) entering(dir string, present map[string]fs.DirEntry) scan {
	const name = ".gitignore"
	if present[name] != nil {
		parts := strings.Split(s.nameOf(filepath.Join(dir, name)), "/")
		s.patterns = slices.Concat(s.patterns, patternsIn(filepath.Join(dir, name), parts[:len(parts)-1]))
	}
	return s
}

func (s scan) ignores(path string, isDir bool) bool {
	name := s.nameOf(path)
	_, staged := s.staged[name]
	return !staged && gitignore.NewMatcher(s.patterns).Match(strings.Split(name, "/"), isDir)
}

// list leaves out the names that git would refuse to check out.
func (s scan) list(hash plumbing.Hash) (map[string]object.TreeEntry, error) {
	entries := map[string]object.TreeEntry{}
	listed, err := s.entriesOf(hash)
	for _, e := range listed {
		if filepath.IsLocal(e.Name) && filepath.Base(e.Name) == e.Name && e.Name != "." && !strings.EqualFold(e.Name, ".git") {
			entries[e.Name] = e
		}
	}
	return entries, err
}

// isLeftOut reports whether a sparse checkout lacks an unchanged file.
func (s scan) isLeftOut(path string, old object.TreeEntry) bool {
	staged := s.staged[s.nameOf(path)]
	return staged != nil && staged.SkipWorktree && staged.Hash == old.Hash
}

// modeOf returns the mode that git would commit.
func (s scan) modeOf(old object.TreeEntry, now fs.FileInfo) filemode.FileMode {
	mode, _ := filemode.NewFromOSFileMode(now.Mode()) // none for what git cannot hold
	if runtime.GOOS == "windows" || s.anyMode && mode != filemode.Symlink && old.Mode != filemode.Symlink {
		return old.Mode
	}
	return mode
}

// isUnchanged believes the index where git does. What it takes for changed may yet have gone through a filter.
func (s scan) isUnchanged(path string, old object.TreeEntry, now fs.DirEntry) bool {
	info, err := now.Info()
	if err != nil {
		return false
	}
	if s.modeOf(old, info) != old.Mode {
		return false
	}
	staged := s.staged[s.nameOf(path)]
	if staged != nil && staged.Hash == old.Hash && int64(staged.Size) == info.Size() && staged.ModifiedAt.Equal(info.ModTime()) {
		if stamp := files.StampOf(info); max(stamp.Modified, stamp.Changed) < s.stagedAt.UnixNano() {
			return true
		}
	}
	content, err := contentOf(path, info)
	return err == nil && s.blobHash(content) == old.Hash
}

func contentOf(path string, info fs.FileInfo) ([]byte, error) {
	if info.Mode()&fs.ModeSymlink == 0 {
		return os.ReadFile(path)
	}
	target, err := os.Readlink(path)
	return []byte(target), err
}

package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A state is what is known of the project's dependencies.
type state struct {
	*Fetcher
	lock     lockfile.Lock
	lockText []byte // nil if there is no lock

	// installed is a lock in the cache folder, of what purser last wrote into this checkout.
	// Where git ignores the files, it alone knows the old ones after a pull has brought a new lock.
	installed     lockfile.Lock
	installedText []byte

	partial  bool
	selected map[lockfile.Key]bool
	declared func() (items map[lockfile.Key]*item, complete bool)
}

func (f *Fetcher) readState(project *files.Reader, dependencies Dependencies, items []*item) (s *state, err error) {
	s = &state{Fetcher: f, lock: lockfile.Lock{}, partial: dependencies.Partial, selected: map[lockfile.Key]bool{}}
	if s.lockText, err = project.ReadFile(lockfile.Name); err == nil {
		s.lock, err = lockfile.Parse(s.lockText)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.installedText, _ = os.ReadFile(f.installedPath())
	if s.installed, err = lockfile.Parse(s.installedText); err != nil {
		s.installed = lockfile.Lock{}
	}
	for _, it := range items {
		s.selected[it.Key] = true
	}
	s.declared = sync.OnceValues(func() (map[lockfile.Key]*item, bool) {
		entries, complete := dependencies.All()
		all := map[lockfile.Key]*item{}
		for _, entry := range entries {
			it := f.newItem(entry)
			all[it.Key] = it
		}
		return all, complete
	})
	return s, nil
}

func (f *Fetcher) installedPath() string {
	if f.CacheDir == "" {
		return ""
	}
	return filepath.Join(f.CacheDir, "installed", fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Dir+"\x00"+f.OutputPath))))
}

func (f *Fetcher) outputOf(e *lockfile.Entry) string { return files.Abs(f.OutputPath, e.OutputPath) }

// save writes a lock only if it changed, and makes none for a project without dependencies.
func (s *state) save() error {
	if len(s.lock) == 0 && s.lockText == nil {
		return nil
	}
	if path := s.installedPath(); path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = writeLock(path, s.installed, s.installedText)
		_ = os.WriteFile(path+ownerSuffix, []byte(s.Dir), 0o600)
		dropOrphans(filepath.Dir(path))
	}
	if s.lockText == nil && s.Fetch == compile.FetchMarked { // force_fetch alone does not bind the other dependencies to a lock
		return nil
	}
	if err := writeLock(filepath.Join(s.Dir, lockfile.Name), s.lock, s.lockText); err != nil {
		return fmt.Errorf("cannot write %s: %w", lockfile.Name, files.Cause(err))
	}
	return nil
}

// ownerSuffix ends the name of the file that says which checkout an installed lock is of.
const ownerSuffix = ".checkout"

// dropOrphans removes the installed locks of checkouts that are gone.
func dropOrphans(dir string) {
	entries, _ := os.ReadDir(dir) // a later fetch tries again
	for _, entry := range entries {
		lock, isOwner := strings.CutSuffix(filepath.Join(dir, entry.Name()), ownerSuffix)
		if !isOwner {
			continue
		}
		checkout, _ := os.ReadFile(lock + ownerSuffix) // it is empty while another run writes it
		if _, err := os.Stat(string(checkout)); len(checkout) > 0 && errors.Is(err, fs.ErrNotExist) {
			_, _ = os.Remove(lock), os.Remove(lock+ownerSuffix)
		}
	}
}

func writeLock(path string, lock lockfile.Lock, old []byte) error {
	text, err := lock.Format()
	if err != nil || bytes.Equal(text, bytes.ReplaceAll(files.Text(old), []byte("\r\n"), []byte("\n"))) {
		return err
	}
	if err := os.WriteFile(path+partial, text, 0o666); err != nil {
		return err
	}
	return os.Rename(path+partial, path)
}

// prepare decides what a fetch of the item starts from, and reports whether it needs any files.
func (s *state) prepare(ctx context.Context, it *item) (needed bool) {
	if entry := s.lock[it.Key]; entry != nil && entry.Pin == it.Pin && !it.force {
		it.locked, it.want = entry, entry.Resolution
		it.previous = s.outdated(it)
		if len(it.previous) == 0 && !holdsOtherChart(it, entry) && len(s.strangers(ctx, it)) > 0 {
			return false // Verify says what to do, since they may be somebody's edits
		}
		needed = len(it.previous) > 0 || holdsOtherChart(it, entry) || slices.ContainsFunc(slices.Collect(maps.Keys(entry.Files)), func(name string) bool {
			_, err := os.Lstat(filepath.Join(it.output, name))
			return err != nil
		})
		if !needed {
			s.installed[it.Key] = entry
		}
		return needed
	}
	it.previous = append(s.predecessors(s.lock, it), s.outdated(it)...)
	return true
}

// predecessors returns the entries that the item takes the place of: its own, and those that no target
// declares any more, if they have its output path or else its source.
func (s *state) predecessors(lock lockfile.Lock, it *item) []*lockfile.Entry {
	return slices.DeleteFunc(lock.Sorted(), func(e *lockfile.Entry) bool {
		samePlace := e.OutputPath == it.OutputPath
		sameSource := e.Source == it.Source && e.ChartName == it.ChartName && e.Subdir == it.Subdir
		if e.Key == it.Key || s.selected[e.Key] || !samePlace && !sameSource {
			return e.Key != it.Key
		}
		declared, complete := s.declared()
		return declared[e.Key] != nil || !samePlace && !complete
	})
}

// outdated returns what purser installed for the item, if a file of that is still there and is not the lock's.
func (s *state) outdated(it *item) []*lockfile.Entry {
	claimed := sync.OnceValue(func() map[string][]string { return s.claims() })
	return slices.DeleteFunc(s.predecessors(s.installed, it), func(old *lockfile.Entry) bool {
		if current := s.lock[old.Key]; current != nil && maps.Equal(current.Files, old.Files) {
			return true
		}
		for name, digest := range old.Files {
			if path := filepath.Join(s.outputOf(old), name); !slices.Contains(claimed()[path], digest) && digestOfFile(path) == digest {
				return false
			}
		}
		return true
	})
}

// claims returns the digests that the lock has for each absolute path, but for those dependencies.
func (s *state) claims(except ...*lockfile.Entry) map[string][]string {
	claimed := map[string][]string{}
	for key, entry := range s.lock {
		if slices.ContainsFunc(except, func(e *lockfile.Entry) bool { return e.Key == key }) {
			continue
		}
		for name, digest := range entry.Files {
			path := filepath.Join(s.outputOf(entry), name)
			claimed[path] = append(claimed[path], digest)
		}
	}
	return claimed
}

// dropUndeclared takes out of the lock what no target asks for. The files stay, since they may be the project's own by now.
func (s *state) dropUndeclared() {
	for _, entry := range s.lock.Sorted() {
		if s.partial || s.selected[entry.Key] {
			continue
		}
		if _, complete := s.declared(); !complete {
			return
		}
		delete(s.lock, entry.Key)
		delete(s.installed, entry.Key)
		s.Warnings = append(s.Warnings, diag.Notef(diag.Pos{File: lockfile.Name}, "no target depends on %s any more, so it leaves the lock", entry.Source).
			WithHint("its files are still in "+entry.OutputPath+"; delete them if nothing uses them"))
	}
}

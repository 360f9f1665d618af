// Package files is the one reader of project files. It records what was read, found missing
// or listed, which is all that skipping unchanged targets, --watch and --affected-by need.
package files

import (
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purser-dev/purser/internal/proc/once"
)

// Files past this total are read again each time, so that copying a large tree does not hold it in memory.
const cacheBytes = 64 << 20

// A larger file is not held in memory only for its digest.
const largeFile = 1 << 20

// A Tree is the file system as one run sees it. It is safe for concurrent use.
//
// Its answers are cached, which is valid as long as nothing changes files during the run.
// Whoever does, by running a program or writing a ref, calls Forget.
type Tree struct {
	fsys  FS
	dir   string
	cache atomic.Pointer[cache]
}

// Forget replaces the cache whole, so a look that began earlier cannot put its old answer into the new one.
type cache struct {
	seen  sync.Map // Read to *observation
	large once.Map[string, Digest]
	bytes atomic.Int64

	resolved once.Map[string, string]
	since    time.Time
}

// NewTree returns a Tree of the disk in which relative paths start at dir, which must be absolute.
func NewTree(dir string) *Tree { return NewTreeOn(Disk{}, dir) }

// NewTreeOn is NewTree for any FS.
func NewTreeOn(fsys FS, dir string) *Tree {
	t := &Tree{fsys: fsys, dir: dir}
	t.Forget()
	return t
}

// Dir returns the project folder.
func (t *Tree) Dir() string { return t.dir }

// Abs returns path as a clean absolute path.
func (t *Tree) Abs(path string) string { return Abs(t.dir, path) }

// Display returns path relative to the project folder if it is inside it.
func (t *Tree) Display(path string) string {
	abs := t.Abs(path)
	if rel, ok := Below(t.dir, abs); ok {
		return filepath.ToSlash(rel)
	}
	return abs
}

// Forget drops all cached answers.
func (t *Tree) Forget() { t.cache.Store(&cache{since: time.Now()}) }

// Since returns a time that no cached answer is older than.
func (t *Tree) Since() time.Time { return t.cache.Load().since }

// FS returns where the answers come from.
func (t *Tree) FS() FS { return t.fsys }

// Current returns what read gives now, to compare with what a Reader recorded.
func (t *Tree) Current(read Read) Digest {
	c := t.cache.Load()
	if known, ok := c.seen.Load(read); ok {
		return known.(*observation).digest
	}
	if read.Op == OpContent {
		if info, err := t.fsys.Stat(read.Path); err == nil && info.Size() > largeFile {
			return c.large.Value(read.Path, func() Digest { return hashFile(t.fsys, read.Path) })
		}
	}
	return t.observe(read).digest
}

func (t *Tree) observe(read Read) *observation {
	c := t.cache.Load()
	if known, ok := c.seen.Load(read); ok {
		return known.(*observation)
	}
	fresh := look(t.fsys, read)
	if size := int64(len(fresh.data)); size > 0 && c.bytes.Add(size) > cacheBytes {
		c.bytes.Add(-size)
		return fresh
	}
	known, _ := c.seen.LoadOrStore(read, fresh)
	return known.(*observation)
}

// named puts the short form of the path into a file error.
func (t *Tree) named(err error) error {
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // os returns it unwrapped
		return &fs.PathError{Op: failure.Op, Path: t.Display(failure.Path), Err: failure.Err}
	}
	return err
}

package files

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Reader reads from a Tree and records each Read. It is safe for concurrent use.
type Reader struct {
	*Tree
	scratch string

	mu    sync.Mutex
	reads map[Read]Digest
}

// NewReader returns a Reader with an empty record. Reads below scratch, a folder that this run
// writes, are neither cached nor recorded. It may be empty.
func (t *Tree) NewReader(scratch string) *Reader {
	return &Reader{Tree: t, scratch: scratch, reads: map[Read]Digest{}}
}

// ReadFile returns a file's bytes, which are shared and must not be changed.
func (r *Reader) ReadFile(path string) ([]byte, error) {
	o := r.read(Read{OpContent, r.Abs(path)})
	return o.data, r.named(o.err)
}

// Stat follows links. Only the mode is recorded.
func (r *Reader) Stat(path string) (fs.FileInfo, error) {
	o := r.read(Read{OpStat, r.Abs(path)})
	return o.info, r.named(o.err)
}

// ReadDir returns a folder's entries, sorted by name. The slice is shared and must not be changed.
func (r *Reader) ReadDir(path string) ([]fs.DirEntry, error) {
	o := r.read(Read{OpList, r.Abs(path)})
	return o.entries, r.named(o.err)
}

// Glob returns the sorted absolute paths that pattern matches from the folder base, as Python's glob does.
func (r *Reader) Glob(base, pattern string) []string {
	if !filepath.IsAbs(pattern) {
		pattern = escapeGlob(base) + "/" + pattern
	}
	return slices.Clone(r.read(Read{OpGlob, filepath.ToSlash(pattern)}).matches)
}

// Depend records a file, or a folder and everything below it.
func (r *Reader) Depend(path string) {
	entries, err := r.ReadDir(path)
	if err != nil {
		_, _ = r.ReadFile(path) // a failure is recorded too
	}
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		// A link may lead back up, so its folder is resolved and only followed downwards or sideways.
		if entry.Type()&fs.ModeSymlink != 0 && r.leadsBack(child) {
			continue
		}
		r.Depend(child)
	}
}

// leadsBack reports whether the link at path resolves to a folder that path already passes through.
func (r *Reader) leadsBack(path string) bool {
	path = r.Abs(path)
	target, err := r.fsys.EvalSymlinks(path)
	for dir := filepath.Dir(path); err == nil && dir != path; path, dir = dir, filepath.Dir(dir) {
		if resolved, _ := r.fsys.EvalSymlinks(dir); resolved == target {
			return true
		}
	}
	return false
}

// Reads returns everything that was recorded.
func (r *Reader) Reads() map[Read]Digest {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.reads)
}

// Covers reports whether a change to the file at the absolute path could alter the answer to read.
func (read Read) Covers(path string) bool {
	if read.Op == OpGlob {
		return globCovers(read.Path, filepath.ToSlash(path))
	}
	// A file below a path makes that path a folder, and an entry of it.
	_, inside := Below(read.Path, path)
	_, holds := Below(path, read.Path)
	return inside || holds
}

func (r *Reader) read(read Read) *observation {
	if r.scratch != "" && r.inScratch(read) {
		return look(Disk{}, read)
	}
	o := r.observe(read)
	r.mu.Lock()
	defer r.mu.Unlock()
	Note(r.reads, read, o.digest)
	return o
}

// Note adds an answer to a record. A read that had two answers matches no state of the files.
func Note(reads map[Read]Digest, read Read, answer Digest) {
	if first, ok := reads[read]; ok && first != answer {
		answer = Digest{2}
	}
	reads[read] = answer
}

func (r *Reader) inScratch(read Read) bool {
	if read.Op == OpGlob {
		return strings.HasPrefix(read.Path, filepath.ToSlash(escapeGlob(r.scratch))+"/") ||
			strings.HasPrefix(read.Path, filepath.ToSlash(r.scratch)+"/")
	}
	_, ok := Below(r.scratch, read.Path)
	return ok
}

package files

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Reader reads from a Tree and records each Read. It is safe for concurrent use.
type Reader struct {
	*Tree
	scratch string
	// OnContent, if set, is told of each file whose content is read or depended on.
	OnContent func(path string)

	mu      sync.Mutex
	reads   map[Read]Digest
	passing map[Read]Digest // those below scratch, by their paths from there
}

// NewReader returns a Reader with an empty record. Reads below scratch, a folder that this run
// writes, are not cached, and are recorded apart. It may be empty.
func (t *Tree) NewReader(scratch string) *Reader {
	return &Reader{Tree: t, scratch: scratch, reads: map[Read]Digest{}, passing: map[Read]Digest{}}
}

// ReadFile returns a file's bytes, which are shared and must not be changed.
func (r *Reader) ReadFile(path string) ([]byte, error) {
	o := r.read(Read{OpContent, r.Abs(path)})
	return o.data, r.named(o.err)
}

// Stream hands a file of any size to use, which returns the digest of what it read.
func (r *Reader) Stream(path string, use func(io.Reader) (Digest, error)) error {
	read, fsys := Read{OpContent, r.Abs(path)}, r.fsys
	if r.inScratch(read) {
		fsys = Disk{}
	}
	r.announce(read)
	file, err := open(fsys, read.Path)
	if err != nil {
		r.Record(read, failed(err))
		return r.named(err)
	}
	defer file.Close()
	digest, err := use(file)
	if err != nil {
		digest = r.Answer(read)
	}
	r.Record(read, digest)
	return err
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
// The error says that a folder on the way may not be read, so there may be more.
func (r *Reader) Glob(base, pattern string) ([]string, error) {
	o := r.read(Matching(base, pattern))
	return slices.Clone(o.matches), r.named(o.err)
}

// Look records a read whose answer the caller does not need.
func (r *Reader) Look(read Read) {
	r.announce(read)
	r.Record(read, r.Answer(read))
}

// Depend records a file, or a folder and everything below it.
func (r *Reader) Depend(path string) {
	path = r.Abs(path)
	if info, err := r.Stat(path); err != nil || !info.IsDir() {
		if err != nil || info.Mode().IsRegular() { // a pipe would never end
			r.Look(Read{OpContent, path})
		}
		return
	}
	entries, _ := r.ReadDir(path) // a failure is recorded too
	for _, entry := range entries {
		switch child := filepath.Join(path, entry.Name()); {
		case entry.Type().IsRegular():
			r.Look(Read{OpContent, child})
		// A link may lead back up, so its folder is resolved and only followed downwards or sideways.
		case entry.Type()&fs.ModeSymlink == 0 || !r.leadsBack(child):
			r.Depend(child)
		}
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

// ScratchReads returns the reads below scratch. Their paths are those that InScratch takes.
func (r *Reader) ScratchReads() map[Read]Digest {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.passing)
}

// InScratch returns this Reader's form of a read that another's ScratchReads returned.
func (r *Reader) InScratch(read Read) Read {
	if read.Op == OpGlob {
		return Matching(r.scratch, read.Path)
	}
	return Read{read.Op, filepath.Join(r.scratch, read.Path)}
}

// Reads returns everything else that was recorded.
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

func (r *Reader) read(read Read) (o *observation) {
	r.announce(read)
	if r.inScratch(read) {
		o = r.lookInScratch(read)
	} else {
		o = r.observe(read)
	}
	r.Record(read, o.digest)
	return o
}

func (r *Reader) announce(read Read) {
	if read.Op == OpContent && r.OnContent != nil {
		r.OnContent(read.Path)
	}
}

// Answer returns what read gives now, and records nothing.
func (r *Reader) Answer(read Read) Digest {
	switch {
	case !r.inScratch(read):
		return r.Current(read)
	case read.Op == OpContent:
		return hashFile(Disk{}, read.Path)
	}
	return r.lookInScratch(read).digest
}

// lookInScratch keeps the folder's passing name out of the digest.
func (r *Reader) lookInScratch(read Read) *observation {
	o := look(Disk{}, read)
	if len(o.matches) > 0 {
		o.digest = sha256.Sum256([]byte(strings.ReplaceAll(strings.Join(o.matches, "\x00"), r.scratch, "")))
	}
	return o
}

// Record adds an answer to the record.
func (r *Reader) Record(read Read, answer Digest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if name, ok := r.scratchName(read); ok {
		Note(r.passing, Read{read.Op, name}, answer)
	} else {
		Note(r.reads, read, answer)
	}
}

// Note adds an answer to a record.
func Note(reads map[Read]Digest, read Read, answer Digest) {
	if first, ok := reads[read]; ok && first != answer {
		answer = Unsettled()
	}
	reads[read] = answer
}

func (r *Reader) inScratch(read Read) bool {
	_, ok := r.scratchName(read)
	return ok
}

func (r *Reader) scratchName(read Read) (string, bool) {
	switch {
	case r.scratch == "":
		return "", false
	case read.Op != OpGlob:
		return Below(r.scratch, read.Path)
	}
	if pattern, ok := strings.CutPrefix(read.Path, filepath.ToSlash(r.scratch)+"/"); ok {
		return pattern, true
	}
	return strings.CutPrefix(read.Path, filepath.ToSlash(EscapeGlob(r.scratch))+"/")
}

// CopyTo adds all that r has recorded to the record of other, which has the same scratch.
func (r *Reader) CopyTo(other *Reader) {
	for read, answer := range r.Reads() {
		other.Record(read, answer)
	}
	for read, answer := range r.ScratchReads() {
		other.Record(other.InScratch(read), answer)
	}
}

// Within reports whether read looks at the absolute folder dir, or below it.
func (read Read) Within(dir string) bool {
	if read.Op != OpGlob {
		_, inside := Below(dir, read.Path)
		return inside
	}
	dir = filepath.ToSlash(dir)
	return strings.Count(path.Clean(read.Path), "/") >= strings.Count(dir, "/") && globCovers(read.Path, dir)
}

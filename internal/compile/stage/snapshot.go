package stage

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/files"
)

// A Snapshot is compiled/ as a run first saw it. It is safe for concurrent use.
//
// It reads a file only if no earlier run found that content under the same stamp. That is valid because
// a stamp has the time of the last change, which no program can set, and counts only once that time has
// passed on the file system's clock, so that any later change gives another.
type Snapshot struct {
	Listing Listing

	dir, index string
	whole      bool
	taken      time.Time
	earlier    map[proof]bool

	mu     sync.Mutex
	proofs map[proof]bool
	grew   bool
}

// A proof says that the file of some name and stamp had some content.
type proof [16]byte

// Partial runs add proofs and drop none. Past this many they start anew.
const mostProofs = 1 << 20

// Look lists those folders of dir; if that fails, it finds nothing. index is the file that keeps the proofs.
func Look(dir string, folders []string, index string) *Snapshot {
	s := &Snapshot{dir: dir, index: index, whole: slices.Contains(folders, ""), taken: time.Now()}
	s.Listing, _ = List(dir, folders)
	stored, _ := os.ReadFile(index)
	s.earlier, s.proofs = make(map[proof]bool, len(stored)/len(proof{})), make(map[proof]bool, len(s.Listing))
	for ; len(stored) >= len(proof{}); stored = stored[len(proof{}):] {
		s.earlier[proof(stored)] = true
	}
	return s
}

// Keep returns file as one that needs no publishing, if compiled/ already holds it.
func (s *Snapshot) Keep(file File) (File, bool) {
	info := s.Listing[file.Name]
	p, provable := s.proofOf(info, file)
	known := provable && s.earlier[p]
	if !known && !holds(s.dir, info, file) {
		return file, false
	}
	if provable {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.proofs[p], s.grew = true, s.grew || !known
	}
	file.kept = info
	return file, true
}

// proofOf makes none of a revealed value, which could be guessed from it.
func (s *Snapshot) proofOf(info fs.FileInfo, file File) (p proof, ok bool) {
	hasChangeTime := runtime.GOOS == "linux" || runtime.GOOS == "darwin"
	if !hasChangeTime || info == nil || info.Mode() != file.Mode || file.Revealed || file.Secret || file.Label != "" {
		return p, false
	}
	stamp, tick := files.StampOf(info), 50*time.Millisecond
	if stamp.Changed%int64(time.Millisecond) == 0 { // a coarse clock
		tick = 2 * time.Second
	}
	facts := append(make([]byte, 0, 256), file.Digest[:]...)
	for _, n := range []int64{stamp.Size, stamp.Modified, stamp.Changed} {
		facts = binary.AppendVarint(facts, n)
	}
	sum := sha256.Sum256(append(facts, file.Name...))
	return proof(sum[:]), s.taken.Sub(time.Unix(0, stamp.Changed)) > tick
}

// Save keeps the proofs for later runs. A fault only costs them time.
func (s *Snapshot) Save() {
	if !s.grew {
		return
	}
	if !s.whole && len(s.earlier) < mostProofs {
		maps.Copy(s.proofs, s.earlier)
	}
	stored := make([]byte, 0, len(s.proofs)*len(proof{}))
	for p := range s.proofs {
		stored = append(stored, p[:]...)
	}
	_ = os.WriteFile(s.index, stored, 0o600)
}

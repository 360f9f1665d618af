// Package cache remembers, between runs, what each target read and wrote.
//
// A record holds digests, the names of what was read, and warnings. It holds no output, and not
// even an output's name, which may come from an env ref. Any fault in reading or writing one only costs time.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Record says that a target, given these inputs, gave these outputs.
type Record struct {
	Build, Options, Inventory files.Digest

	Reads    []Read
	Facts    []Fact
	Outputs  []Output
	Warnings []*diag.Diagnostic
	// Unrepeated is why the target runs every time. Such a record holds nothing else.
	Unrepeated string
}

// A Read is a look at the file system, and its answer.
type Read struct {
	files.Read
	Digest files.Digest
}

// A Fact is anything else that was read, and what it was.
type Fact struct {
	host.Fact
	Digest files.Digest
}

// An Output is a file or folder in compiled/.
type Output struct {
	Name    files.Digest
	Mode    fs.FileMode
	Size    int64
	Digest  files.Digest
	Outside bool // of the target's own folder
}

// A Store is the records of one project and output path.
type Store struct{ dir string }

// Open returns the store for a project's compiled/ folder, or nil if the user has no cache folder.
func Open(project, published string) *Store {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	return &Store{filepath.Join(cache, "purser", fileName(project+"\x00"+published))}
}

// Load returns a target's record, if it has a sound one.
func (s *Store) Load(target string) (*Record, bool) {
	data, err := os.ReadFile(filepath.Join(s.dir, fileName(target)))
	if err != nil {
		return nil, false
	}
	return decode(data)
}

// Save replaces a target's record. The checksum in it exposes a write that was torn or cut short.
func (s *Store) Save(target string, r *Record) {
	path, data := filepath.Join(s.dir, fileName(target)), encode(r)
	if os.WriteFile(path, data, 0o600) != nil && os.MkdirAll(s.dir, 0o700) == nil {
		_ = os.WriteFile(path, data, 0o600)
	}
}

func fileName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

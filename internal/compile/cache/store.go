package cache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
)

const (
	product = "purser"
	keyFile = "cache-key"
)

// A Store is the records of one project and output path.
//
// Each record is encrypted, since a digest of a short secret can be guessed by trying values. The key
// is kept apart from the cache, which people copy and upload. Encryption also exposes a torn write.
type Store struct {
	dir       string
	published string
	sealer    cipher.AEAD
}

// Dir returns purser's part of the user's cache folder, or "" if there is none.
func Dir() string {
	dir, _ := files.CacheDir() // without one, nothing is skipped
	return dir
}

// Open returns the store, in the folder that Dir gave, for a project's compiled/ folder.
func Open(dir, project, published string) (*Store, error) {
	config, err := os.UserConfigDir()
	var key []byte
	if err == nil {
		key, err = keyIn(filepath.Join(config, product))
	}
	if err != nil { // a container may have a cache folder and no home
		if key, err = keyIn(dir); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(key)
	block, err := aes.NewCipher(sum[:])
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &Store{storeIn(dir, project, published), published, sealer}, err
}

func storeIn(dir, project, published string) string {
	return filepath.Join(dir, NameDigest(project+"\x00"+published))
}

// LedgerOf returns the file, beside a store's records, in which publishing keeps its notes. It is "" without a cache folder.
func LedgerOf(project, published string) string {
	if dir := Dir(); dir != "" {
		return filepath.Join(storeIn(dir, project, published), "ledger")
	}
	return ""
}

// keyIn returns the key in a folder, which it makes on first use. If two runs do so at once, one's records are lost.
func keyIn(dir string) ([]byte, error) {
	path := filepath.Join(dir, keyFile)
	key, err := os.ReadFile(path)
	if len(key) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	key = []byte(rand.Text())
	return key, write(path, key)
}

// Path returns the place of a further file, which goes when the store is abandoned.
func (s *Store) Path(name string) string { return filepath.Join(s.dir, name) }

// Load returns a target's record, or nil if it has no sound one.
func (s *Store) Load(target string) *Record {
	data, err := os.ReadFile(filepath.Join(s.dir, NameDigest(target)))
	if err == nil {
		data, err = s.sealer.Open(data[:0], nil, data, []byte(target))
	}
	if err != nil {
		return nil
	}
	return decode(data)
}

// Save replaces a target's record.
func (s *Store) Save(target string, r *Record) {
	encode(r, func(plain []byte) {
		_ = write(filepath.Join(s.dir, NameDigest(target)), s.sealer.Seal(nil, nil, plain, []byte(target)))
	})
}

func write(path string, data []byte) error {
	if os.WriteFile(path, data, 0o600) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

const nameDigestBytes = 16

// NameDigest stands for a name that must not be stored, or cannot name a file.
func NameDigest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:nameDigestBytes])
}

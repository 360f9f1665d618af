package cache

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// ownerFile names a store's compiled/ folder. Its time is that of the store's last use, to within sweepEvery.
	ownerFile  = "output"
	sweepEvery = 24 * time.Hour
	unusedFor  = 30 * 24 * time.Hour
)

// Prune drops the records of all but those targets, which a partial run leaves to a full one. On a store's first use in a day, it also
// drops the stores whose output is gone, and those that have not been used for a month.
func (s *Store) Prune(targets []string, partial bool) {
	if !partial {
		wanted := make(map[string]bool, len(targets))
		wanted[NameDigest(outlineName)] = true
		for _, name := range targets {
			wanted[NameDigest(name)] = true
		}
		removeIf(s.dir, func(name string) bool { return !wanted[name] })
	}
	owner := filepath.Join(s.dir, ownerFile)
	if info, err := os.Stat(owner); err == nil && time.Since(info.ModTime()) < sweepEvery || write(owner, []byte(s.published)) != nil {
		return
	}
	stores := filepath.Dir(s.dir)
	removeIf(stores, func(name string) bool { return isAbandoned(filepath.Join(stores, name)) })
}

// removeIf looks only at entries that NameDigest named.
func removeIf(dir string, unwanted func(name string) bool) {
	entries, _ := os.ReadDir(dir) // what stays is tried again by a later run
	for _, entry := range entries {
		if digest, err := hex.DecodeString(entry.Name()); err == nil && len(digest) == nameDigestBytes && unwanted(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func isAbandoned(store string) bool {
	lastUsed := filepath.Join(store, ownerFile)
	published, err := os.ReadFile(lastUsed)
	if err != nil {
		lastUsed = store
	} else if _, err := os.Stat(string(published)); errors.Is(err, fs.ErrNotExist) {
		return true
	}
	info, err := os.Stat(lastUsed)
	return err == nil && time.Since(info.ModTime()) > unusedFor
}

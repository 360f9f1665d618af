package files

import (
	"os"
	"path/filepath"
)

// CacheDir returns purser's part of the user's cache folder, which may not exist yet.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "purser"), nil
}

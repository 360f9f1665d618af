package fleet

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// KapitanDigest is the Digest of what Kapitan 0.36 compiles from 200 targets and the default seed.
const KapitanDigest = "4283a392f8d11c462083f1839cf82f57b17515e3e15c443fb64c6fd8eaf9faf7"

// Digest returns what this prints in dir:
//
//	find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum
func Digest(dir string) (string, error) {
	tree := os.DirFS(dir)
	var names []string
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	listing := sha256.New()
	for _, name := range names {
		content, err := fs.ReadFile(tree, name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(listing, "%x  ./%s\n", sha256.Sum256(content), name)
	}
	return fmt.Sprintf("%x", listing.Sum(nil)), nil
}

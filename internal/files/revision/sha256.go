package revision

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// listTrees fills trees with root and all below it, in one run of git.
func (r *repository) listTrees(root plumbing.Hash) error {
	listing, err := r.git("ls-tree", "-r", "-t", "-z", "--full-tree", root.String())
	folders := map[string]plumbing.Hash{".": root}
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			mode, _ := filemode.New(fields[0]) // git wrote it
			folders[name] = plumbing.NewHash(fields[2])
			parent := folders[path.Dir(name)]
			r.trees[parent] = append(r.trees[parent], object.TreeEntry{Name: path.Base(name), Mode: mode, Hash: folders[name]})
		}
	}
	return err
}

func (r *repository) entriesOf(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if r.trees != nil || hash.IsZero() {
		return r.trees[hash], nil
	}
	tree, err := object.GetTree(r, hash)
	if err != nil {
		return nil, err
	}
	return tree.Entries, nil
}

// blobHash returns the name that content has in the repository.
func (r *repository) blobHash(content []byte) plumbing.Hash {
	if r.trees == nil {
		return plumbing.ComputeHash(plumbing.BlobObject, content)
	}
	return plumbing.Hash(new(sha256.Sum256(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)))[:])
}

package lint

import (
	"bytes"
	"errors"
	"index/suffixarray"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/pkg/diag"
)

const (
	// Files are searched in batches of this many bytes.
	batchBytes = 8 << 20
	// For more names than this, an index of a batch is quicker than a search for each.
	fewNames = 300
)

// A candidate is a file that is unused unless some text holds its name.
type candidate struct {
	name []byte
	path string
}

func (l *linter) checkClasses() error {
	if _, err := l.FS.Stat(l.inventory.Classes().Dir); err != nil {
		return diag.Newf("cannot look for unused classes: there is no folder %s", l.tree.Display(l.inventory.Classes().Dir)).
			WithHint("create it, or pass --skip-class-checks")
	}
	var classes []candidate
	texts, err := l.filesBelow(l.folder.Root)
	for _, class := range l.inventory.Classes().Sources {
		classes, texts = append(classes, candidate{[]byte(class.Name), class.Path()}), append(texts, class.Path())
	}
	for _, target := range l.inventory.Targets().Sources {
		texts = append(texts, target.Path())
	}
	slices.Sort(texts)
	for _, class := range unmentioned(classes, slices.Compact(texts), l.folder.ReadFile) {
		l.found = append(l.found, diag.Warningf(diag.Pos{File: l.tree.Display(class.path)}, "no inventory file names the class %s", class.name).
			WithHint("remove it, unless a relative name, a wildcard or a reference includes it"))
	}
	return err
}

// unmentioned returns the candidates whose name is in none of the files. One that cannot be read holds none.
func unmentioned(candidates []candidate, paths []string, read func(string) ([]byte, error)) []candidate {
	var batch []byte
	for i := 0; i < len(paths) && len(candidates) > 0; i++ {
		text, _ := read(paths[i])
		if batch = append(append(batch, text...), 0); len(batch) < batchBytes && i < len(paths)-1 {
			continue
		}
		isIn := func(c candidate) bool { return bytes.Contains(batch, c.name) }
		if len(candidates) > fewNames {
			index := suffixarray.New(batch)
			isIn = func(c candidate) bool { return len(index.Lookup(c.name, 1)) > 0 }
		}
		candidates, batch = slices.DeleteFunc(candidates, isIn), batch[:0]
	}
	return candidates
}

// filesBelow lists regular files, and links to them. A folder that does not exist has none.
func (l *linter) filesBelow(dir string) (paths []string, err error) {
	entries, err := l.FS.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		switch path := filepath.Join(dir, entries[i].Name()); {
		case entries[i].IsDir():
			var below []string
			below, err = l.filesBelow(path)
			paths = append(paths, below...)
		case entries[i].Type().IsRegular():
			paths = append(paths, path)
		default:
			if info, err := l.FS.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
	}
	return paths, err
}

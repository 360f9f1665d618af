package lint

import (
	"bytes"
	"errors"
	"index/suffixarray"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/files"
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

func (l *linter) checkSecrets() error {
	refsDir := l.tree.Abs(l.RefsPath)
	paths, refsErr := l.filesBelow(refsDir)
	var refs []candidate
	for _, path := range paths {
		name, _ := files.Below(refsDir, path)
		refs = append(refs, candidate{[]byte(filepath.ToSlash(name)), path})
	}
	compiled, compiledErr := l.filesBelow(l.tree.Abs(l.CompiledPath))
	refs = unmentioned(refs, compiled, l.FS.ReadFile)
	inventory, _ := l.filesBelow(l.tree.Abs(l.InventoryPath)) // the other checks report an inventory that cannot be read
	for _, ref := range l.withoutUsedDefaults(refs, inventory) {
		warning := diag.Warningf(diag.Pos{File: l.tree.Display(ref.path)}, "no compiled file names the ref %s", ref.name)
		warning.Private = true
		l.found = append(l.found, warning.WithHint("a ref that is embedded or revealed at compile leaves no name; purser refs --list says what the inventory uses"))
	}
	return errors.Join(refsErr, compiledErr)
}

// withoutUsedDefaults drops the env refs that the inventory names: a plain compile reveals them, so no output can.
func (l *linter) withoutUsedDefaults(refs []candidate, inventory []string) []candidate {
	var others, defaults []candidate
	for _, ref := range refs {
		data, _ := l.FS.ReadFile(ref.path) // one that cannot be read has no type
		if l.IsEnvDefault(data) {
			defaults = append(defaults, candidate{append([]byte("env:"), ref.name...), ref.path})
		} else {
			others = append(others, ref)
		}
	}
	for _, ref := range unmentioned(defaults, inventory, l.FS.ReadFile) {
		others = append(others, candidate{ref.name[len("env:"):], ref.path})
	}
	return others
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

package lint

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
)

// A candidate is a file that is unused unless some text holds its name.
type candidate struct {
	name []byte
	path string
}

func (l *linter) checkClasses(sources []*catalog.Source) error {
	if _, err := os.Stat(l.catalog.ClassesDir()); err != nil {
		return diag.Errorf(diag.Pos{}, "cannot look for unused classes: there is no folder %s", l.folder.Display(l.catalog.ClassesDir())).
			WithHint("create it, or pass --skip-class-checks")
	}
	var classes []candidate
	for _, class := range l.catalog.Classes() {
		classes = append(classes, candidate{[]byte(class.Name), class.Path()})
	}
	texts, err := filesBelow(l.folder.Root())
	for _, s := range sources {
		texts = append(texts, s.Path())
	}
	slices.Sort(texts)
	for _, class := range unmentioned(classes, slices.Compact(texts), l.folder.ReadFile) {
		l.found = append(l.found, diag.Warningf(diag.Pos{File: l.folder.Display(class.path)}, "no inventory file names the class %s", class.name).
			WithHint("remove it, unless a relative name, a wildcard or a reference includes it"))
	}
	return err
}

func (l *linter) checkSecrets() error {
	tree := files.NewTree(l.Dir)
	refsDir := tree.Abs(l.RefsPath)
	paths, refsErr := filesBelow(refsDir)
	var refs []candidate
	for _, path := range paths {
		name, _ := files.Below(refsDir, path)
		refs = append(refs, candidate{[]byte(filepath.ToSlash(name)), path})
	}
	compiled, compiledErr := filesBelow(tree.Abs(l.CompiledPath))
	refs = unmentioned(refs, compiled, os.ReadFile)
	inventory, _ := filesBelow(tree.Abs(l.InventoryPath)) // the other checks report an inventory that cannot be read
	for _, ref := range withoutUsedDefaults(refs, inventory) {
		warning := diag.Warningf(diag.Pos{File: tree.Display(ref.path)}, "no compiled file names the ref %s", ref.name)
		warning.Private = true
		l.found = append(l.found, warning.WithHint("a ref that is embedded or revealed at compile leaves no name; purser refs --list says what the inventory uses"))
	}
	return errors.Join(refsErr, compiledErr)
}

// withoutUsedDefaults drops the env refs that the inventory names: a plain compile reveals them, so no output can.
func withoutUsedDefaults(refs []candidate, inventory []string) []candidate {
	var others, defaults []candidate
	for _, ref := range refs {
		data, _ := os.ReadFile(ref.path) // one that cannot be read has no type
		if file, err := reffile.Parse(ref.path, data); err == nil && file.Type == "env" {
			defaults = append(defaults, candidate{append([]byte("env:"), ref.name...), ref.path})
		} else {
			others = append(others, ref)
		}
	}
	for _, ref := range unmentioned(defaults, inventory, os.ReadFile) {
		others = append(others, candidate{ref.name[len("env:"):], ref.path})
	}
	return others
}

// unmentioned returns the candidates whose name is in none of the files. One that cannot be read holds none.
func unmentioned(candidates []candidate, paths []string, read func(string) ([]byte, error)) []candidate {
	for i := 0; i < len(paths) && len(candidates) > 0; i++ {
		text, _ := read(paths[i])
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return bytes.Contains(text, c.name) })
	}
	return candidates
}

// filesBelow lists regular files, and links to them. A folder that does not exist has none.
func filesBelow(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir+string(os.PathSeparator), func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return paths, err
}

package stage

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/files"
)

// exchangeTargets replaces each target's folder in one step, where several of its files change, so that not even
// kill -9 leaves a mix of old and new. It returns the changes that remain, which include all that it could not make.
func (s *swap) exchangeTargets() []Change {
	var wanted []string
	done := folderSet{}
	for _, folder := range slices.Sorted(slices.Values(s.Targets)) {
		first, end := below(s.changes, folder)
		if end-first < 2 || done.holds(folder) || s.retained[folder] || !s.Files[folder].Mode.IsDir() || !s.isPlainFolder(folder) {
			continue
		}
		if wanted == nil {
			wanted = slices.Sorted(maps.Keys(s.Files))
		}
		from, _ := slices.BinarySearch(wanted, folder+"/")
		to, _ := slices.BinarySearch(wanted, folder+string('/'+1))
		next, path := s.nextInAttic(), s.path(folder)
		exchange := func() error { return files.Exchange(next, path) }
		if s.assemble(next, folder, wanted[from:to], s.changes[first:end]) && s.step(exchange(), exchange) == nil {
			done[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.changes), func(c Change) bool { return done.holds(c.Name) })
}

// isPlainFolder is false of a folder whose permissions somebody has set, which a new one would lose.
func (s *swap) isPlainFolder(name string) bool {
	old := s.listing[name]
	return old != nil && old.Mode() == fs.ModeDir|s.allowed
}

// assemble makes the new form of a folder at dir, from hard links. An unchanged file thus stays the file that it is.
func (s *swap) assemble(dir, folder string, wanted []string, changes []Change) bool {
	staged := map[string]string{}
	for _, c := range changes {
		if c.Old != nil && c.Old.IsDir() && !s.isPlainFolder(c.Name) {
			return false
		}
		if c.New != nil {
			staged[c.Name] = c.New.staged
		}
	}
	err := os.Mkdir(dir, fs.ModePerm)
	for _, name := range wanted {
		path := dir + filepath.FromSlash(name[len(folder):])
		switch from, changed := staged[name]; {
		case err != nil:
		case s.Files[name].Mode.IsDir() && !changed && !s.isPlainFolder(name):
			return false
		case s.Files[name].Mode.IsDir():
			err = os.Mkdir(path, fs.ModePerm)
		case changed:
			err = os.Link(from, path)
		default:
			err = os.Link(s.path(name), path)
		}
	}
	return err == nil
}

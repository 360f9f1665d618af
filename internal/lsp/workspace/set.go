package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/proc/once"
)

// Below an editor's folder, projects are looked for down to this level.
const searchDepth = 4

// A Set finds projects, and has one Workspace for each. It is safe for concurrent use, and the zero Set is ready.
type Set struct{ known once.Map[string, *Workspace] }

func (s *Set) at(dir string) *Workspace {
	return s.known.Value(dir, func() *Workspace { return &Workspace{Dir: dir, disk: disk{entries: map[string]*entry{}}} })
}

// For returns the project of a file, or nil. Its inventory may lie outside of it, if it is one of the editor's folders.
// A .kapitan that names the file's inventory wins over a nearer folder that only looks like a project.
func (s *Set) For(path string, folders []string) *Workspace {
	var above []string
	for dir := path; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	for _, dir := range slices.Concat(above, folders) {
		if exists(dir, config.FileName) && s.at(dir).inventoryHolds(path) {
			return s.at(dir)
		}
	}
	if i := slices.IndexFunc(above, isProject); i >= 0 {
		return s.at(above[i])
	}
	return nil
}

// Below returns the projects in or near the top of a folder.
func (s *Set) Below(folder string) (found []*Workspace) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Join(folder, path)
		switch {
		case err != nil || !entry.IsDir(): // a folder that cannot be read holds no project
			return nil
		case path != "." && entry.Name()[0] == '.' || entry.Name() == "node_modules":
			return fs.SkipDir
		case isProject(dir):
			found = append(found, s.at(dir))
			return fs.SkipDir
		case strings.Count(path, "/")+1 == searchDepth:
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// isProject asks for more than a folder named inventory, which other tools have too.
func isProject(dir string) bool {
	return slices.ContainsFunc([]string{config.FileName, "inventory/targets", "inventory/classes", "inventory/reclass-config.yml"},
		func(name string) bool { return exists(dir, name) })
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

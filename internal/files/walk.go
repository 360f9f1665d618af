package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A Browser is what a walk reads through.
type Browser interface {
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir is sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Display returns the name of a path for messages.
	Display(path string) string
}

// An Entry is a regular file or a folder.
type Entry struct {
	Name string // below the walk's folder, with slashes
	Path string // for the Browser
	Info fs.FileInfo
}

// Walk calls visit for everything below dir, a folder before its contents. If visit returns fs.SkipDir,
// that entry's contents are left out. A broken link, a loop of links and a special file are errors.
func Walk(files Browser, dir string, visit func(Entry) error) error {
	info, err := files.Stat(dir)
	if err != nil {
		return err
	}
	return walk(files, Entry{Path: dir, Info: info}, nil, visit)
}

func walk(files Browser, dir Entry, parents []fs.FileInfo, visit func(Entry) error) error {
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, dir.Info) }) {
		return fmt.Errorf("%s links to a folder that contains it", files.Display(dir.Path))
	}
	children, err := files.ReadDir(dir.Path)
	if err != nil {
		return err
	}
	for _, child := range children {
		entry, err := follow(files, dir, child)
		if err == nil {
			err = visit(entry)
		}
		if err == nil && entry.Info.IsDir() {
			err = walk(files, entry, append(parents, dir.Info), visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func follow(files Browser, dir Entry, child fs.DirEntry) (Entry, error) {
	entry := Entry{Name: path.Join(dir.Name, child.Name()), Path: filepath.Join(dir.Path, child.Name())}
	var err error
	entry.Info, err = files.Stat(entry.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && child.Type()&fs.ModeSymlink != 0:
		err = fmt.Errorf("%s is a link to a file that does not exist", files.Display(entry.Path))
	case err == nil && !entry.Info.IsDir() && !entry.Info.Mode().IsRegular():
		err = fmt.Errorf("%s is neither a regular file nor a folder", files.Display(entry.Path))
	}
	return entry, err
}

package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/files"
)

// Collect lists the output, sorted by name. foreign is what to assume of the files that other programs wrote.
// A link becomes a copy of what it leads to, as it does in Kapitan.
func (f *Folder) Collect(foreign Secrecy) ([]File, error) {
	found := f.written
	if f.shared {
		c := collector{f, foreign, map[string]*File{}}
		if _, err := os.Lstat(f.path(Compiled)); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err := c.visit(Compiled, false); err != nil {
			return nil, err
		}
		found = c.found
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(found)), func(name string) bool {
		return !strings.HasPrefix(name, Compiled+"/")
	})
	slices.Sort(names)
	output := make([]File, len(names))
	for i, name := range names {
		file := *found[name]
		if file.Name = belowCompiled(name); len(f.labels) > 0 && f.shown(name) != name {
			file.Label = belowCompiled(f.shown(name))
		}
		if !f.shared { // a program may have left links and odd permissions, so its folders do not move whole
			file.staged = f.path(name)
		}
		if file.Secret && file.Mode != ownerOnly(file.Mode) {
			if err := f.detach(&file, ownerOnly(file.Mode)); err != nil {
				return nil, fmt.Errorf("cannot publish %s: %w", f.shown(name), files.Cause(err))
			}
		}
		output[i] = file
		for dir := path.Dir(name); dir != Compiled; dir = path.Dir(dir) {
			parent, _ := slices.BinarySearch(names, dir)
			output[parent].holds++
		}
	}
	return output, nil
}

// detach gives a file a staged copy of its own, with that mode.
func (f *Folder) detach(file *File, mode fs.FileMode) error {
	f.copies++
	from := file.staged
	file.staged, file.Mode = f.path(".copy-"+strconv.Itoa(f.copies)), mode
	return copyFile(from, file.staged, mode)
}

// A collector finds what a shared folder holds.
type collector struct {
	*Folder
	foreign Secrecy
	found   map[string]*File
}

func (c collector) visit(name string, linked bool) error {
	info, err := os.Lstat(c.path(name))
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		linked = true
		info, err = os.Stat(c.path(name)) // the system refuses a loop of links after a few turns
	}
	var children []fs.DirEntry
	switch {
	case err != nil:
	case info.IsDir():
		c.found[name] = &File{Mode: fs.ModeDir}
		children, err = os.ReadDir(c.path(name))
	case info.Mode().IsRegular() && name != Compiled:
		err = c.addFile(name, info, linked)
	default:
		err = errors.New("it is neither a file nor a folder")
	}
	if err != nil {
		return fmt.Errorf("cannot publish %s: %w", c.shown(name), files.Cause(err))
	}
	for _, child := range children {
		if err := c.visit(name+"/"+child.Name(), linked); err != nil {
			return err
		}
	}
	return nil
}

func (c collector) addFile(name string, info fs.FileInfo, linked bool) (err error) {
	file := &File{Mode: info.Mode().Perm(), Size: info.Size(), Secrecy: c.foreign, staged: c.path(name)}
	if file.Digest, err = digestOf(file.staged); err != nil {
		return err
	}
	if known := c.written[name]; known != nil && known.Digest == file.Digest {
		file.Secrecy = known.Secrecy
	}
	if c.found[name] = file; linked {
		return c.detach(file, file.Mode)
	}
	return nil
}

func belowCompiled(name string) string { return strings.TrimPrefix(name, Compiled+"/") }

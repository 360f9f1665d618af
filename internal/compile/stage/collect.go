package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
)

// Collect lists the output, sorted by name; after it, only Close may be called.
// foreign is what to assume of the files that other programs wrote.
// A link becomes a copy of what it leads to, as it does in Kapitan.
func (f *Folder) Collect(foreign Secrecy) ([]File, error) {
	found := f.written
	if f.shared {
		c := &collector{Folder: f, foreign: foreign, found: map[string]*File{}, detaches: true}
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
	output, staged := make([]File, len(names)), f.path
	if moved := f.vacate(names); moved != "" {
		staged = func(name string) string { return moved + filepath.FromSlash(name[len(names[0]):]) }
	}
	for i, name := range names {
		file := f.named(name, *found[name])
		if !f.shared { // a program may have left links and odd permissions, so its folders do not move whole
			file.staged = staged(name)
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

// vacate moves the output out, if it is one folder and all that there is, so that another target can have
// the staging folder after Close. It returns the output's new path, or "".
func (f *Folder) vacate(names []string) (moved string) {
	if f.shared || len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !Within(name, names[0]) }) {
		return ""
	}
	if entries, _ := os.ReadDir(f.Dir); len(entries) != 1 {
		return ""
	}
	if moved = f.area.newPath(); os.Rename(f.path(names[0]), moved) != nil {
		return ""
	}
	f.vacant = true
	return moved
}

// Adopt takes in what other programs did to the folder, and returns the files and folders that are new or
// different, sorted. plain is false if writing just those would not repeat it: something vanished, or is a link.
// Hidden entries at the top are scratch space, and stay out.
func (f *Folder) Adopt(foreign Secrecy) (changed []string, plain bool, err error) {
	f.Share()
	c := &collector{Folder: f, foreign: foreign, found: map[string]*File{}}
	tops, err := os.ReadDir(f.Dir)
	for _, top := range tops {
		if err == nil && (f.written[top.Name()] != nil || !strings.HasPrefix(top.Name(), ".")) {
			err = c.visit(top.Name(), false)
		}
	}
	if err != nil {
		return nil, false, err
	}
	for name, file := range c.found {
		if known := f.written[name]; known == nil || known.Digest != file.Digest || known.Mode != file.Mode {
			changed = append(changed, name)
		}
		delete(f.written, name)
	}
	plain, f.written = len(f.written) == 0 && !c.sawLink, c.found
	slices.Sort(changed)
	return changed, plain, nil
}

// detach gives a file a staged copy of its own, with that mode.
func (f *Folder) detach(file *File, mode fs.FileMode) error {
	from := file.staged
	file.staged, file.Mode = f.area.newPath(), mode
	return copyFile(from, file.staged, mode)
}

// A collector finds what a shared folder holds.
type collector struct {
	*Folder
	foreign  Secrecy
	found    map[string]*File
	detaches bool // files behind links
	sawLink  bool
}

func (c *collector) visit(name string, linked bool) error {
	info, err := os.Lstat(c.path(name))
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		linked, c.sawLink = true, true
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

func (c *collector) addFile(name string, info fs.FileInfo, linked bool) (err error) {
	file := &File{Mode: info.Mode().Perm(), Size: info.Size(), Secrecy: c.foreign, staged: c.path(name)}
	if file.Digest, err = digestOf(file.staged); err != nil {
		return err
	}
	if known := c.written[name]; known != nil && known.Digest == file.Digest {
		file.Secrecy = known.Secrecy
	}
	if c.found[name] = file; linked && c.detaches {
		return c.detach(file, file.Mode)
	}
	return nil
}

func belowCompiled(name string) string { return strings.TrimPrefix(name, Compiled+"/") }

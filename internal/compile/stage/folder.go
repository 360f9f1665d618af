package stage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/files"
)

// A Folder is one target's staging folder. Names are clean paths inside it, with slashes.
// No write can leave it, not even through a link that a program made.
type Folder struct {
	Dir string

	root    *os.Root
	allowed fs.FileMode
	written map[string]*File
	shared  bool // another program may have changed files
	links   int
}

// A Mode is how a file is written.
type Mode struct {
	Exact  fs.FileMode // its permission bits; if zero, those of any new file
	Secret bool        // only the owner may have permissions
}

// Write writes or replaces a file. After a failure there is no file.
func (f *Folder) Write(name string, data []byte, mode Mode) error {
	perm := mode.Exact.Perm()
	if perm == 0 {
		perm = 0o666 & f.allowed
	}
	if mode.Secret {
		perm = ownerOnly(perm)
	}
	delete(f.written, name)
	if err := f.write(name, data, perm); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, files.Cause(err))
	}
	f.written[name] = &File{Size: int64(len(data)), Digest: sha256.Sum256(data)}
	return nil
}

func (f *Folder) write(name string, data []byte, perm fs.FileMode) error {
	// Always a new file: an old one could be a hard link to something outside.
	create := func() (*os.File, error) { return f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm) }
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) {
		if err = f.root.MkdirAll(path.Dir(name), fs.ModePerm); err == nil {
			file, err = create()
		}
	} else if errors.Is(err, fs.ErrExist) {
		if info, _ := f.root.Lstat(name); info != nil && info.IsDir() {
			return errors.New("an earlier output made it a folder")
		}
		if err = f.root.Remove(name); err == nil {
			file, err = create()
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && perm&^f.allowed != 0 {
		err = file.Chmod(perm)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = f.root.Remove(name)
	}
	return err
}

// Mkdir makes a folder and its parents.
func (f *Folder) Mkdir(name string) error {
	if err := f.root.MkdirAll(name, fs.ModePerm); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", name, files.Cause(err))
	}
	return nil
}

// Remove deletes a file or a tree.
func (f *Folder) Remove(name string) error {
	for known := range f.written {
		if known == name || strings.HasPrefix(known, name+"/") {
			delete(f.written, known)
		}
	}
	if err := f.root.RemoveAll(name); err != nil {
		return fmt.Errorf("cannot remove %s: %w", name, files.Cause(err))
	}
	return nil
}

// Has reports whether Write wrote that file.
func (f *Folder) Has(name string) bool { return f.written[name] != nil }

// MarkRevealed keeps a file that Write wrote out of diffs.
func (f *Folder) MarkRevealed(name string) {
	if file := f.written[name]; file != nil {
		file.Revealed = true
	}
}

// Share says that another program may change the folder.
func (f *Folder) Share() { f.shared = true }

// Close releases the folder. Its files stay until the area is closed.
func (f *Folder) Close() error { return f.root.Close() }

// Foreign is what to assume of the files that other programs wrote.
type Foreign struct{ Revealed, Secret bool }

// Collect lists the output. A link becomes a copy of what it leads to, as it does in Kapitan.
func (f *Folder) Collect(foreign Foreign) ([]File, error) {
	c := collector{Folder: f, foreign: foreign}
	if _, err := f.root.Lstat(Compiled); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err := c.visit(Compiled, false)
	return c.files, err
}

type collector struct {
	*Folder
	foreign Foreign
	files   []File
}

func (c *collector) visit(name string, linked bool) error {
	abs := filepath.Join(c.Dir, name)
	info, err := os.Lstat(abs)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		linked = true
		info, err = os.Stat(abs) // the system refuses a loop of links after a few turns
	}
	switch {
	case err != nil:
	case info.IsDir():
		return c.visitFolder(name, linked)
	case info.Mode().IsRegular() && name != Compiled:
		err = c.addFile(name, info, linked)
	default:
		err = errors.New("it is neither a file nor a folder")
	}
	if err != nil {
		return fmt.Errorf("cannot publish %s: %w", name, files.Cause(err))
	}
	return nil
}

func (c *collector) visitFolder(name string, linked bool) error {
	entries, err := os.ReadDir(filepath.Join(c.Dir, name))
	if err != nil {
		return fmt.Errorf("cannot publish %s: %w", name, files.Cause(err))
	}
	before := len(c.files)
	for _, entry := range entries {
		if err := c.visit(name+"/"+entry.Name(), linked); err != nil {
			return err
		}
	}
	if name == Compiled {
		return nil
	}
	folder := File{Name: belowCompiled(name), Mode: fs.ModeDir, holds: len(c.files) - before}
	if !c.shared { // a program may have left links and odd permissions
		folder.staged = filepath.Join(c.Dir, name)
	}
	c.files = slices.Insert(c.files, before, folder)
	return nil
}

func (c *collector) addFile(name string, info fs.FileInfo, linked bool) (err error) {
	file := File{Name: belowCompiled(name), Mode: info.Mode().Perm(), Size: info.Size(), staged: filepath.Join(c.Dir, name)}
	known := c.written[name]
	if known != nil && !c.shared {
		file.Digest = known.Digest
	} else if file.Digest, err = digestOf(file.staged); err != nil {
		return err
	}
	if known != nil && known.Digest == file.Digest {
		file.Revealed = known.Revealed
	} else {
		file.Revealed = c.foreign.Revealed
		if c.foreign.Secret {
			file.Mode = ownerOnly(file.Mode)
		}
	}
	if linked || file.Mode != info.Mode().Perm() {
		c.links++
		own := filepath.Join(c.Dir, ".copy-"+strconv.Itoa(c.links))
		if err := copyFile(file.staged, own, file.Mode); err != nil {
			return err
		}
		file.staged = own
	}
	c.files = append(c.files, file)
	return nil
}

func belowCompiled(name string) string { return strings.TrimPrefix(name, Compiled+"/") }

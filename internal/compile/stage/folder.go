package stage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
)

// A Folder is one target's staging folder. Names are clean paths inside it, with slashes.
// No write can leave it, not even through a link that a program made.
//
// Until it is shared it holds only what it remembers, and no link, so it need not look at the disk.
type Folder struct {
	Dir string

	area    *Area
	written map[string]*File // files and folders
	labels  map[string]string
	shared  bool // another program may have changed files
	root    *os.Root
	vacant  bool // its output has moved out
}

// A Mode is how a file is written.
type Mode struct {
	Exact fs.FileMode // its permission bits; if zero, those of any new file
	Secrecy
}

// Write writes or replaces a file. After a failure there is no file.
func (f *Folder) Write(name string, data []byte, mode Mode) error {
	return f.Copy(name, bytes.NewReader(data), mode)
}

// Copy is Write for content that need not fit in memory.
func (f *Folder) Copy(name string, content io.Reader, mode Mode) error {
	perm := mode.Exact.Perm()
	if perm == 0 {
		perm = 0o666 & f.area.Allowed
	}
	if mode.Secret {
		perm = ownerOnly(perm)
	}
	file := &File{Mode: perm, Secrecy: mode.Secrecy}
	if err := f.write(name, content, file); err != nil {
		if f.Has(name) {
			delete(f.written, name)
		}
		return fmt.Errorf("cannot write %s: %w", f.shown(name), files.Cause(err))
	}
	f.written[name] = file
	return nil
}

func (f *Folder) write(name string, content io.Reader, record *File) error {
	perm := record.Mode
	if err := f.mkdirAll(path.Dir(name)); err != nil {
		return err
	}
	// Always a new file: an old one could be a hard link to something outside.
	file, err := f.create(name, perm)
	if errors.Is(err, fs.ErrExist) {
		if info, _ := os.Lstat(f.path(name)); info != nil && info.IsDir() {
			return errors.New("an earlier output made it a folder")
		}
		if err = f.removeAll(name); err == nil {
			file, err = f.create(name, perm)
		}
	}
	if err != nil {
		return err
	}
	record.Size, record.Digest, err = copyHashing(file, content)
	if err == nil && perm&^f.area.Allowed != 0 {
		err = file.Chmod(perm)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = f.removeAll(name)
	}
	return err
}

func (f *Folder) create(name string, perm fs.FileMode) (handle, error) {
	if f.shared { // mkdirAll has opened the root
		return f.root.OpenFile(name, createNew, perm)
	}
	return open(f.path(name), createNew, perm)
}

// Mkdir makes a folder and its parents.
func (f *Folder) Mkdir(name string) error {
	if err := f.mkdirAll(name); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", f.shown(name), files.Cause(err))
	}
	return nil
}

func (f *Folder) mkdirAll(name string) error {
	switch known := f.written[name]; {
	case f.shared:
		if err := f.openRoot(); err != nil {
			return err
		}
		return files.Cause(f.root.MkdirAll(name, fs.ModePerm)) // its errors are nested
	case name == "." || known != nil && known.Mode.IsDir():
		return nil
	case known != nil:
		return fmt.Errorf("an earlier output made %s a file", f.shown(name))
	case !filepath.IsLocal(name):
		return errors.New("it is outside the staging folder")
	}
	if err := f.mkdirAll(path.Dir(name)); err != nil {
		return err
	}
	err := os.Mkdir(f.path(name), fs.ModePerm)
	if errors.Is(err, fs.ErrExist) { // in another case, on a file system that ignores it
		f.Share()
		return f.mkdirAll(name)
	}
	if err == nil {
		f.written[name] = &File{Mode: fs.ModeDir}
	}
	return err
}

// Remove deletes a file or a tree.
func (f *Folder) Remove(name string) error {
	maps.DeleteFunc(f.written, func(known string, _ *File) bool { return Within(known, name) })
	if err := f.removeAll(name); err != nil {
		return fmt.Errorf("cannot remove %s: %w", f.shown(name), files.Cause(err))
	}
	return nil
}

func (f *Folder) removeAll(name string) error {
	if err := f.openRoot(); err != nil {
		return err
	}
	return f.root.RemoveAll(name)
}

func (f *Folder) openRoot() (err error) {
	if f.root == nil {
		f.root, err = os.OpenRoot(f.Dir)
	}
	return err
}

func (f *Folder) path(name string) string {
	return f.Dir + string(os.PathSeparator) + filepath.FromSlash(name)
}

// Has reports whether Write wrote that file.
func (f *Folder) Has(name string) bool {
	file := f.written[name]
	return file != nil && !file.Mode.IsDir()
}

// File returns a file or folder that was written or adopted.
func (f *Folder) File(name string) (File, bool) {
	known := f.written[name]
	if known == nil {
		return File{}, false
	}
	file := f.named(name, *known)
	if file.staged = f.path(name); file.Secret {
		file.Mode = ownerOnly(file.Mode)
	}
	return file, true
}

func (f *Folder) named(name string, file File) File {
	file.Name = belowCompiled(name)
	if shown := f.shown(name); shown != name {
		file.Label = belowCompiled(shown)
	}
	return file
}

// SecrecyOf returns the secrecy of a file that Write wrote.
func (f *Folder) SecrecyOf(name string) Secrecy {
	if file := f.written[name]; file != nil {
		return file.Secrecy
	}
	return Secrecy{}
}

// Taint adds to the secrecy of a file that is written already.
func (f *Folder) Taint(name string, secrecy Secrecy) {
	if file := f.written[name]; file != nil {
		file.Secrecy = file.Join(secrecy)
	}
}

// Label says how a name that holds the value of a ref was written. It also applies to what lies below it.
func (f *Folder) Label(name, label string) {
	if label != "" && label != name {
		f.labels[name] = label
	}
}

func (f *Folder) shown(name string) string {
	for dir := name; len(f.labels) > 0 && dir != "." && dir != "/"; dir = path.Dir(dir) {
		if label, ok := f.labels[dir]; ok {
			return label + name[len(dir):]
		}
	}
	return name
}

// Share says that another program may change the folder.
func (f *Folder) Share() { f.shared = true }

// Close releases the folder. Its files stay until the area is closed.
func (f *Folder) Close() error {
	if f.vacant {
		f.vacant = false
		select {
		case f.area.spare <- f.Dir:
		default:
		}
	}
	if f.root == nil {
		return nil
	}
	return f.root.Close()
}

package files

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An Overlay is an FS in which some files are others, which wait on the disk or in memory.
// It must not be read while Put is called.
type Overlay struct {
	base     FS
	hides    func(path string) bool
	sources  map[string]string // "" for a folder
	children map[string][]string
	buffers  map[string]buffer
	hidden   map[string]bool
	key      func(path string) string // in those maps
}

// NewOverlay returns base without the paths for which hides is true. That may be nil.
func NewOverlay(base FS, hides func(path string) bool) *Overlay {
	if hides == nil {
		hides = func(string) bool { return false }
	}
	return &Overlay{base, hides, map[string]string{}, map[string][]string{}, map[string]buffer{}, map[string]bool{}, filepath.Clean}
}

// NewLinkedOverlay returns an Overlay whose files are also found through links on the disk. Put takes paths without any.
func NewLinkedOverlay(base FS) *Overlay {
	o := NewOverlay(base, nil)
	o.key = func(path string) string { return Follow(filepath.Clean(path), nil) }
	return o
}

// Differs reports whether something at or below path may not be as in the base. o may be nil.
func (o *Overlay) Differs(path string) bool { return o != nil && o.differs(o.key(path)) }

// Put makes the clean path stand for the file at source on the disk, or for a folder if source is empty.
func (o *Overlay) Put(path, source string) {
	_, known := o.sources[path]
	o.sources[path] = source
	if parent := filepath.Dir(path); !known && parent != path {
		o.children[parent] = append(o.children[parent], path)
		o.Put(parent, "")
	}
}

// Withdraw undoes each Put at or below the clean path.
func (o *Overlay) Withdraw(path string) {
	for _, child := range slices.Clone(o.children[path]) {
		o.Withdraw(child)
	}
	delete(o.sources, path)
	parent := filepath.Dir(path)
	o.children[parent] = slices.DeleteFunc(o.children[parent], func(child string) bool { return child == path })
}

// Hide takes away the base's file at the clean path.
func (o *Overlay) Hide(path string) {
	o.hidden[path] = true
	o.Put(filepath.Dir(path), "")
}

// differs reports whether something at or below the clean path may not be as in the base.
func (o *Overlay) differs(path string) bool {
	_, put := o.sources[path]
	return put || o.hidden[path] || o.hides(path)
}

// route returns the FS and the path that answer for path, whose key is clean.
func (o *Overlay) route(path, clean string) (FS, string) {
	switch source, put := o.sources[clean]; {
	case source != "" && !os.IsPathSeparator(path[len(path)-1]):
		if text, ok := o.buffers[clean]; ok {
			return text, clean
		}
		return Disk{}, source
	case source != "", !put && o.differs(clean):
		return Disk{}, "" // which does not exist
	}
	return o.base, path
}

// ReadFile is that of FS.
func (o *Overlay) ReadFile(path string) ([]byte, error) {
	fsys, source := o.route(path, o.key(path))
	data, err := fsys.ReadFile(source)
	return data, about(path, err)
}

// Open gives a file piece by piece.
func (o *Overlay) Open(path string) (io.ReadCloser, error) {
	file, err := open(o.route(path, o.key(path)))
	return file, about(path, err)
}

// Stat is that of FS.
func (o *Overlay) Stat(path string) (fs.FileInfo, error) { return o.stat(path, FS.Stat) }

// Lstat is that of FS.
func (o *Overlay) Lstat(path string) (fs.FileInfo, error) { return o.stat(path, FS.Lstat) }

func (o *Overlay) stat(path string, look func(FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	clean := o.key(path)
	info, err := look(o.route(path, clean))
	switch source, put := o.sources[clean]; {
	case put && source == "" && (err != nil || info.Mode().IsRegular()):
		return newFolder(filepath.Base(path)), nil
	case err == nil && source != "":
		return renamed{info, filepath.Base(path)}, nil
	}
	return info, about(path, err)
}

// ReadDir is that of FS.
func (o *Overlay) ReadDir(path string) ([]fs.DirEntry, error) {
	dir := o.key(path)
	fsys, source := o.route(path, dir)
	entries, err := fsys.ReadDir(source)
	if source, put := o.sources[dir]; err != nil && (!put || source != "") {
		return nil, about(path, err)
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e fs.DirEntry) bool { return o.differs(filepath.Join(dir, e.Name())) })
	for _, child := range o.children[dir] {
		if info, err := o.Lstat(child); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// EvalSymlinks is that of FS.
func (o *Overlay) EvalSymlinks(path string) (string, error) {
	resolved, err := o.base.EvalSymlinks(path)
	clean := o.key(path)
	if _, put := o.sources[clean]; err != nil && put {
		return clean, nil
	}
	return resolved, err
}

// about makes a file error name path.
func about(path string, err error) error {
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // os returns it unwrapped
		return &fs.PathError{Op: failure.Op, Path: path, Err: failure.Err}
	}
	return err
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

// A newFolder exists only in an Overlay.
type newFolder string

func (f newFolder) Name() string     { return string(f) }
func (newFolder) Size() int64        { return 0 }
func (newFolder) Mode() fs.FileMode  { return fs.ModeDir | 0o755 }
func (newFolder) ModTime() time.Time { return time.Time{} }
func (newFolder) IsDir() bool        { return true }
func (newFolder) Sys() any           { return nil }

// Overlaid reports whether fsys is an Overlay in which, or in whose base, the clean path differs.
func Overlaid(fsys FS, path string) bool {
	o, ok := fsys.(*Overlay)
	return ok && (o.Differs(path) || Overlaid(o.base, path))
}

package files

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An FS is where a Tree's answers come from: the disk, or upcoming output or an editor's unsaved buffers
// over the disk. Paths are absolute, and errors are those of package os. It must be safe for concurrent use.
type FS interface {
	ReadFile(path string) ([]byte, error)
	// Stat follows links, and Lstat does not.
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	// ReadDir is sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	// EvalSymlinks returns path with every link in it followed.
	EvalSymlinks(path string) (string, error)
}

// Disk is the operating system's FS.
type Disk struct{}

// ReadFile is os.ReadFile.
func (Disk) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

// Stat is os.Stat.
func (Disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Lstat is os.Lstat.
func (Disk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// ReadDir is os.ReadDir.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// EvalSymlinks is filepath.EvalSymlinks.
func (Disk) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

// Open is os.Open.
func (Disk) Open(path string) (io.ReadCloser, error) { return os.Open(path) }

// An opener is an FS that can give a file piece by piece.
type opener interface {
	Open(path string) (io.ReadCloser, error)
}

func open(fsys FS, path string) (io.ReadCloser, error) {
	if streams, ok := fsys.(opener); ok {
		return streams.Open(path)
	}
	data, err := fsys.ReadFile(path)
	return io.NopCloser(bytes.NewReader(data)), err
}

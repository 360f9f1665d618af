package files

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"time"
)

// PutText makes the clean path a file with that text, as an editor holds it before it is saved.
func (o *Overlay) PutText(path, text string) {
	o.buffers[path] = buffer(text)
	o.Put(path, path)
}

// A buffer is an FS in which every path is one file.
type buffer string

func (b buffer) ReadFile(string) ([]byte, error) { return []byte(b), nil }

func (b buffer) Stat(path string) (fs.FileInfo, error) {
	return bufferInfo{filepath.Base(path), int64(len(b))}, nil
}

func (b buffer) Lstat(path string) (fs.FileInfo, error) { return b.Stat(path) }

func (buffer) ReadDir(path string) ([]fs.DirEntry, error) {
	return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOTDIR}
}

func (buffer) EvalSymlinks(path string) (string, error) { return path, nil }

type bufferInfo struct {
	name string
	size int64
}

func (i bufferInfo) Name() string     { return i.name }
func (i bufferInfo) Size() int64      { return i.size }
func (bufferInfo) Mode() fs.FileMode  { return 0o644 }
func (bufferInfo) ModTime() time.Time { return time.Time{} }
func (bufferInfo) IsDir() bool        { return false }
func (bufferInfo) Sys() any           { return nil }

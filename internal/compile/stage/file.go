package stage

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// Compiled is the folder that is published: in a staging folder, and under the output path.
const Compiled = "compiled"

// A File is a file or a folder of a target's output.
type File struct {
	Name   string      // below compiled/, with slashes
	Label  string      // Name as it was written, if the value of a ref went into it
	Mode   fs.FileMode // just fs.ModeDir for a folder
	Size   int64
	Digest [sha256.Size]byte
	Secrecy

	staged string      // where its bytes wait
	kept   fs.FileInfo // or the published file that was found to hold them already
	holds  int         // how many files and folders lie below a staged folder
}

// Path returns where the bytes of a staged file are.
func (f File) Path() string { return f.staged }

// Shown returns the file's name for messages.
func (f File) Shown() string {
	if f.Label != "" {
		return f.Label
	}
	return f.Name
}

// Secrecy is what a file may hold that not everyone should see.
type Secrecy struct {
	Revealed  bool     // the value of a ref, so no diff shows it
	Secret    bool     // a secret, so only its owner may read it, and it is kept out of git
	Variables []string // those that gave its secret values, sorted; the slice is shared
}

// Join returns the secrecy of a file that is made of both.
func (s Secrecy) Join(other Secrecy) Secrecy {
	if len(other.Variables) > 0 {
		s.Variables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Variables, other.Variables))))
	}
	s.Revealed, s.Secret = s.Revealed || other.Revealed, s.Secret || other.Secret
	return s
}

// ownerOnly takes all permissions from the group and from others.
func ownerOnly(mode fs.FileMode) fs.FileMode { return mode &^ 0o077 }

type copyBuffer [32 << 10]byte

// io.Copy would allocate one for each file.
var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

func digestOf(path string) (digest [sha256.Size]byte, err error) {
	file, err := open(path, os.O_RDONLY, 0)
	if err != nil {
		return digest, err
	}
	defer file.Close()
	_, digest, err = copyHashing(io.Discard, file)
	return digest, err
}

func copyHashing(to io.Writer, from io.Reader) (size int64, digest [sha256.Size]byte, err error) {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	hash := sha256.New()
	if _, inMemory := from.(*bytes.Reader); !inMemory {
		from = struct{ io.Reader }{from} // a file's WriteTo brings its own buffer
	}
	size, err = io.CopyBuffer(io.MultiWriter(to, hash), from, buffer[:])
	hash.Sum(digest[:0])
	return size, digest, err
}

const createNew = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// copyFile writes a new file with exactly that mode.
func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, createNew, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(mode), out.Close())
}

// A handle is an open file.
type handle interface {
	io.ReadWriteCloser
	Chmod(fs.FileMode) error
}
